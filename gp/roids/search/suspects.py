"""The rows that a formula takes for outliers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.table import Table
from roids.search.labels import doubts

MOST_LISTED = 1000

_NORMAL_MAD = 0.6745  # The median of |x| for a standard normal x.
_NORMAL_DECILE_RANGE = 2.563
_LEAST_SIGMAS = 4.0
_LEAST_SHARE_OF_SPREAD = 0.4


@dataclass(frozen=True)
class Suspect:
    """`row` is a position in the user's data. `score` is 1 at the cut, and grows with the miss."""

    row: int
    file_row: int | None
    score: float


def outlier_scores(misses: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each absolute residual, over the cut: a row with a score above 1 is an outlier.

    A residual must be large both beside the other residuals and beside the target's own spread.
    Otherwise a nearly exact formula would flag its rounding, and a poor one its hard cases.
    """
    misses = np.nan_to_num(misses, nan=np.finfo(float).max)
    cut = max(_LEAST_SIGMAS * sigma_of(misses), _LEAST_SHARE_OF_SPREAD * _spread(y))
    with np.errstate(over="ignore"):
        return np.nan_to_num(misses / cut) if cut > 0 else np.zeros(len(y))


def count_suspects(misses: NDArray[np.float64], y: NDArray[np.float64]) -> int:
    return int(np.count_nonzero(outlier_scores(misses, y) > 1))


def count_with_margin(misses: NDArray[np.float64], y: NDArray[np.float64]) -> int:
    """How many cases to exclude from a search by squared error.

    There one outlier let in costs far more than a few good cases left out, and a poor formula shows
    only some. So each clear miss counts thrice, but never more cases than are missed at all.
    """
    misses, spread = np.nan_to_num(misses, nan=np.finfo(float).max), _spread(y)
    is_clear = misses > max(2.5 * sigma_of(misses), 0.75 * spread)
    return int(min(3 * is_clear.sum(), (misses > 0.1 * spread).sum()))


def list_suspects(misses: NDArray[np.float64], table: Table) -> tuple[list[Suspect], int]:
    """The worst first, up to MOST_LISTED, and how many there are in all. None is in `X_test`."""
    own = slice(len(misses) - table.n_test)
    scores = outlier_scores(misses[own], table.y[own])
    if table.classes:
        scores = doubts(np.abs(table.y[own] - misses[own]), table.y[own])
    rows = np.flatnonzero(scores > 1)
    worst = rows[np.argsort(-scores[rows], kind="stable")[:MOST_LISTED]]
    numbers = [None] * len(worst) if table.file_rows is None else table.file_rows[worst].tolist()
    return list(map(Suspect, worst.tolist(), numbers, scores[worst].tolist())), len(rows)


def sigma_of(misses: NDArray[np.float64]) -> float:
    """The residuals' σ, from the median of their absolute values."""
    return float(np.median(misses)) / _NORMAL_MAD


def _spread(y: NDArray[np.float64]) -> float:
    low, high = np.quantile(y, [0.1, 0.9])
    return float((high - low) / _NORMAL_DECILE_RANGE or y.std())
