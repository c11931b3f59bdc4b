"""Exact farthest-first traversal in NumPy alone.

A case's *gap* is its distance to the nearest pick (squared, for the Euclidean metric). A new pick
has the largest gap, so it can't shrink that of a case which is farther from it along even one axis.
With the cases sorted along their widest axis, those that it can reach form a slab.
"""

import math

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices, keys_of
from roids.sampling.values.matrix import sum_of_rows

_TAKEN = -1.0
# A slab this much too wide holds every case in reach, however its bounds are rounded.
_SLACK = 1 + 2.0**-20


class SlabTraversal:
    def __init__(self, coordinates: NDArray[np.float64], cases: Indices, euclidean: bool) -> None:
        lower, upper = np.quantile(coordinates, [0.1, 0.9], axis=1)
        self._axis = int(np.argmax(upper - lower))
        order = np.argsort(coordinates[self._axis])
        self._points = coordinates.take(order, axis=1)
        self._cases = cases[order]
        self._euclidean = euclidean

    @property
    def nbytes(self) -> int:
        return self._points.nbytes + self._cases.nbytes

    def picks(self, size: int, stream: np.uint64) -> Indices:
        keys = keys_of(self._cases, stream)
        gaps = np.full(len(keys), np.inf)
        picks: list[int] = []
        while len(picks) < size:
            gap = gaps.max()
            tied = (gaps == gap).nonzero()[0]
            if gap == 0:  # No gap is left to shrink.
                picks += tied[keys[tied].argsort()[: size - len(picks)]].tolist()
                break
            picks.append(tied[0] if len(tied) == 1 else tied[keys[tied].argmin()])
            self._shrink(gaps, picks[-1], float(gap))
        return self._cases[picks]

    def _shrink(self, gaps: NDArray[np.float64], pick: int, gap: float) -> None:
        axis = self._points[self._axis]
        reach = (math.sqrt(gap) if self._euclidean else gap) * _SLACK
        slab = slice(
            axis.searchsorted(axis[pick] - reach), axis.searchsorted(axis[pick] + reach, "right")
        )
        steps = self._points[:, slab] - self._points[:, pick, None]
        with np.errstate(under="ignore"):
            (np.square if self._euclidean else np.abs)(steps, out=steps)
        np.minimum(gaps[slab], sum_of_rows(steps), out=gaps[slab])
        gaps[pick] = _TAKEN
