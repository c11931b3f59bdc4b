"""Cases with similar inputs, found without seeing an input.

The difference of two members' residuals is that of their predictions: the target cancels, and with
it any error in the target. Each such difference is one coordinate of the cases.
"""

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive.losses import Floats

N_NEIGHBOURS = 7
MOST_COORDINATES = 16
# Neighbours are sought within blocks of this many cases, so that the time grows linearly.
BLOCK = 2048

# Small whole coordinates make distances exact in single precision, whichever BLAS sums them.
_REACH = 63
_OTHER_STRATUM = 2**19  # More than any distance, and small enough to share 31 bits with an index.
_ROWS_AT_ONCE = 128
_CLOSE_SHARE = 0.25


def coordinates_of(differences: Floats) -> NDArray[np.int8]:
    """Each row that is not constant as ranks, which no wild value can distort."""
    rows = []
    for row in differences:
        values, places, counts = np.unique(row, return_inverse=True, return_counts=True)
        if len(values) > 1:
            middles = 2 * np.cumsum(counts) - counts
            rows.append((middles * _REACH // len(row) - _REACH)[places])
    return np.array(rows, np.int8).reshape(len(rows), differences.shape[1])


def nearest(coordinates: NDArray[np.int8], strata: Indices | None) -> NDArray[np.int16]:
    """(cases, N_NEIGHBOURS). A case stands in for the neighbours that its stratum lacks."""
    n_cases = coordinates.shape[1]
    found = np.repeat(np.arange(n_cases)[:, None], N_NEIGHBOURS, axis=1)
    if n_cases <= N_NEIGHBOURS or not len(coordinates):
        return found.astype(np.int16)
    order = np.arange(n_cases) if strata is None else np.argsort(strata, kind="stable")
    for block in np.array_split(order, -(-n_cases // BLOCK)):
        own = None if strata is None else strata[block]
        found[block] = block[_nearest_in_block(coordinates[:, block].astype(np.float32), own)]
    return found.astype(np.int16)


def _nearest_in_block(points: NDArray[np.float32], strata: Indices | None) -> Indices:
    n_cases = points.shape[1]
    places = np.arange(n_cases, dtype=np.int32)
    # A key is a squared distance, less the row's own constant, followed by the other case's place.
    tails = np.square(points).sum(axis=0).astype(np.int32) * BLOCK + places
    found = np.empty((n_cases, N_NEIGHBOURS), np.int64)
    for start in range(0, n_cases, _ROWS_AT_ONCE):
        rows = places[start : start + _ROWS_AT_ONCE]
        keys = (points[:, rows].T @ points).astype(np.int32)
        keys *= -2 * BLOCK
        keys += tails
        if strata is not None:
            keys[strata[rows, None] != strata] = _OTHER_STRATUM * BLOCK
        keys[rows - start, rows] = _OTHER_STRATUM * BLOCK
        keys.partition(N_NEIGHBOURS - 1, axis=1)
        first = np.sort(keys[:, :N_NEIGHBOURS], axis=1)
        found[rows] = np.where(first < _OTHER_STRATUM * BLOCK, first % BLOCK, rows[:, None])
    return found


def kin(
    coordinates: NDArray[np.int8], neighbours: NDArray[np.int16], differences: Floats
) -> NDArray[np.bool_]:
    """Which neighbours are unusually close, and get better or worse with the same members."""
    steps = coordinates[:, neighbours].astype(np.int32) - coordinates[:, :, None]
    distances = np.einsum("ijk,ijk->jk", steps, steps)
    signs = np.sign(differences).astype(np.int8)
    moves_along = (signs[:, neighbours] * signs[:, :, None]).sum(axis=0) >= 0
    close = np.sort(distances, axis=None)[int(_CLOSE_SHARE * (distances.size - 1))]
    return np.asarray((distances <= close) & moves_along)
