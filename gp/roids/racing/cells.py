"""The known cells of a race as losses: lower is better, and a failure is worst.

A failure counts as the bound on its side, if there is one. Otherwise the fewest failures win, and
the other values decide between equal counts.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from roids.errors import InvalidInputError
from roids.racing.settings import RaceSettings
from roids.sampling.order import Indices

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Larger values are scaled by a power of two, which is exact, so that no sum of penalties overflows.
_LARGE, _SHRINK = 2.0**900, 2.0**-124


@dataclass(frozen=True)
class Cells:
    """The known cells, member after member. A loss is `unit` times the value after `transform`."""

    matrix: Floats  # As it was sent.
    settings: RaceSettings
    is_known: Mask  # (members, cases)
    counts: Indices  # Of each member's cells.
    cases: Indices
    losses: Floats
    unit: float
    floor: float  # No loss is below it. May be infinite, like `ceiling`.
    ceiling: float
    penalty: float  # A failure's loss: `ceiling`, or else more than any sum of other losses.

    @classmethod
    def of(cls, matrix: Floats, is_known: Mask, settings: RaceSettings) -> Self:
        places = np.flatnonzero(is_known)
        starts = np.arange(len(matrix) + 1) * matrix.shape[1]
        counts = np.diff(np.searchsorted(places, starts))
        cases = places - np.repeat(starts[:-1], counts)
        values = _transformed(matrix.take(places), settings)
        low, high = _bounds(values, counts, settings)
        if (is_outside := (values < low) | (values > high)).any():
            member, case = divmod(int(places[is_outside.argmax()]), matrix.shape[1])
            raise _outside(member + settings.index_base, case + settings.index_base, settings)

        largest = np.fmax.reduce(np.abs(values), initial=0.0)
        largest = max(largest, *(abs(end) if math.isfinite(end) else 0 for end in (low, high)))
        unit = (_SHRINK if largest > _LARGE else 1.0) * (
            1 if settings.direction == "minimize" else -1
        )
        floor, ceiling = sorted((low * unit, high * unit))
        penalty = (
            ceiling if ceiling < math.inf else 4 * matrix.shape[1] * abs(unit) * (largest or 1)
        )
        values *= unit
        values[np.isnan(values)] = penalty
        return cls(matrix, settings, is_known, counts, cases, values, unit, floor, ceiling, penalty)

    @property
    def n_cases(self) -> int:
        return int(self.is_known.shape[1])

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def means(self) -> Floats:
        """Each member's, over its known cells."""
        return self.sums(self.losses) / np.maximum(self.counts, 1)

    def sums(self, values: Floats | Mask) -> Floats:
        """Each member's sum of `values`, which has one for each known cell."""
        sums, has_cells = np.zeros(len(self.counts)), self.counts > 0
        sums[has_cells] = np.add.reduceat(values, self.starts[has_cells], dtype=np.float64)
        return sums

    def block(self, members: Indices, cases: Indices) -> Floats:
        """These members' losses on these cases. What it says of unknown cells is void."""
        places = members[:, None] * self.n_cases + cases
        values = _transformed(self.matrix.take(places), self.settings) * self.unit
        values[np.isnan(values)] = self.penalty
        return values

    def reached(self, order: Indices) -> Indices:
        """How many of the first cases of `order` each member is known on, without a gap."""
        ranks, reached = np.empty_like(order), self.counts.copy()
        ranks[order] = np.arange(len(order))
        has_gap = np.maximum.reduceat(ranks.take(self.cases), self.starts) >= reached
        first = order[: reached[has_gap].max(initial=0) + 1]
        reached[has_gap] = self.is_known[has_gap].take(first, axis=1).argmin(axis=1)
        return reached

    def row(self, member: int) -> Floats:
        """A member's loss on each case, or NaN."""
        own = slice(self.starts[member], self.starts[member] + self.counts[member])
        row = np.full(self.n_cases, np.nan)
        row[self.cases[own]] = self.losses[own]
        return row


def _transformed(values: Floats, settings: RaceSettings) -> Floats:
    """In place, with NaN for a failure."""
    with np.errstate(over="ignore", under="ignore"):
        if settings.transform != "none":
            (np.square if settings.transform == "squared" else np.abs)(values, out=values)
    values[np.isinf(values)] = np.nan
    if (threshold := settings.failure_threshold) is not None:
        is_past = np.greater_equal if settings.direction == "minimize" else np.less_equal
        values[is_past(values, threshold)] = np.nan
    return values


def _bounds(values: Floats, counts: Indices, settings: RaceSettings) -> tuple[float, float]:
    low, high = settings.lowest, settings.highest
    if settings.direction == "minimize":
        low = 0.0 if low is None else low
    elif low is None and high is None and _are_passes_and_failures(values, counts):
        low, high = 0.0, 1.0
    return -math.inf if low is None else low, math.inf if high is None else high


def _are_passes_and_failures(scores: Floats, counts: Indices) -> bool:
    """Whether every score is 0 or 1, and some member has both."""
    is_one = scores == 1
    if not (is_one | (scores == 0) | np.isnan(scores)).all():
        return False
    starts = (np.cumsum(counts) - counts)[counts > 0]
    has_one, has_zero = (np.logical_or.reduceat(each, starts) for each in (is_one, scores == 0))
    return bool((has_one & has_zero).any())


def _outside(member: int, case: int, settings: RaceSettings) -> InvalidInputError:
    if settings.lowest is None and settings.highest is None:
        return InvalidInputError(
            "negative_errors",
            f"errors is negative for member {member} on case {case}. For signed residuals set "
            'transform to "absolute" or "squared"; for scores set direction to "maximize".',
        )
    return InvalidInputError(
        "invalid_errors",
        f"The value of member {member} on case {case} is not between lowest and highest, which "
        "apply after transform. Widen them. For errors, lowest is 0 unless it is given.",
    )
