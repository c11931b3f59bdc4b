"""Telling hard cases from wrong ones by their neighbours, without seeing an input.

The difference of two members' residuals is that of their predictions: the target cancels, and with
it any error in the target. So cases with like differences have like inputs. The part of a residual
that the neighbours share can be learnt, and the rest is the case's own noise.
"""

from typing import Any

import numpy as np

from roids.sampling.order import Floats, Indices
from roids.sampling.settings import ValueSettings
from roids.sampling.values.gaps import median_of_known
from roids.sampling.values.reading import losses_of

_N_NEIGHBOURS = 7
MOST_COORDINATES, _BLOCK = 16, 640  # These bound the time: neighbours are sought within a block.
_REACH = 63  # Small whole coordinates make distances exact, whichever BLAS sums them.
_APART = 2**19  # More than any distance, and small enough to share 31 bits with a place.


def halves(values: Any) -> Any:
    """In half precision, which keeps a session's log short."""
    return np.clip(values, -6e4, 6e4).astype(np.float16)


@np.errstate(all="ignore")
def measurement_of(errors: Floats, settings: ValueSettings, first_loss: float) -> dict[str, Any]:
    """The members' median residuals, and their differences as ranks, which are never wild."""
    errors = np.where(np.isnan(losses_of(errors, settings)), np.nan, errors)
    middle = np.nan_to_num(median_of_known(errors, 0)[0])
    errors, rows = np.where(np.isnan(errors), middle, errors), []
    for row in errors[1:] - errors[0]:
        values, places, counts = np.unique(row, return_inverse=True, return_counts=True)
        if len(values) > 1:
            rows.append(((2 * np.cumsum(counts) - counts) * _REACH // len(row) - _REACH)[places])
    residuals = halves(middle / (first_loss ** (1 / settings.power) or 1))
    return {"residuals": residuals, "ranks": np.array(rows, np.int8).reshape(-1, len(middle))}


def nearest(coordinates: Any, strata: Indices | None) -> Indices:
    """(cases, neighbours). A case stands in for the neighbours that its stratum lacks."""
    n_cases = coordinates.shape[1]
    found = np.repeat(np.arange(n_cases)[:, None], _N_NEIGHBOURS, axis=1)
    if n_cases <= _N_NEIGHBOURS or not len(coordinates):
        return found
    order = np.arange(n_cases) if strata is None else np.argsort(strata, kind="stable")
    for block in np.array_split(order, -(-n_cases // _BLOCK)):
        points, places = coordinates[:, block].astype(np.float32), np.arange(len(block), dtype="i4")
        # A key is a squared distance, less the row's own constant, and then the other case's place.
        keys = (points.T.copy() @ points).astype(np.int32)
        keys *= -2 * _BLOCK
        keys += np.square(points).sum(axis=0).astype(np.int32) * _BLOCK + places
        if strata is not None:
            keys[strata[block, None] != strata[block]] = _APART * _BLOCK
        keys[places, places] = _APART * _BLOCK
        keys.partition(_N_NEIGHBOURS - 1, axis=1)
        first = np.sort(keys[:, :_N_NEIGHBOURS], axis=1)
        found[block] = block[np.where(first < _APART * _BLOCK, first % _BLOCK, places[:, None])]
    return found


def split(residuals: Any, neighbours: Indices) -> tuple[Any, Any]:
    """Each residual's learnable part, and the size of the rest in standard deviations."""
    around = np.sort(residuals[neighbours], axis=1)
    learnable = around[:, _N_NEIGHBOURS // 2]
    scatter = np.sort(np.abs(around - learnable[:, None]), axis=1)[:, _N_NEIGHBOURS // 2]
    rest = np.abs(residuals - learnable)
    return learnable, rest / (1.4826 * np.maximum(scatter, np.median(rest)) + 1e-6)
