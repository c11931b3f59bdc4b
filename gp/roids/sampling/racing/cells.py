"""The known cells of a race as losses. No array has a place for the unknown ones.

A failure counts as the bound on its side. Without one it is worse than the worst value known, by
three times the values' range, but a score that is never negative counts as no less than 0.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.order import Floats, Indices, Mask
from roids.sampling.racing.known import Known, case_order
from roids.sampling.racing.settings import Rules
from roids.sampling.values.reading import losses_of, negative_error

# Larger values are scaled by a power of two, which is exact, so that no sum overflows.
_LARGE, _SHRINK = 2.0**900, 2.0**-124
_PENALTY = 3


@dataclass(frozen=True)
class Cells:
    """Member after member, each by place. A case's place is that in `order`, or else past it."""

    n_cases: int  # Without the excluded ones.
    order: Indices  # As much of it as the next step can need.
    counts: Indices  # Of each member's cells.
    places: Indices
    losses: Floats  # `unit` times the value after `transform`.
    has_failed: Mask
    costs: Floats | None
    unit: float
    floor: float  # No loss is below it. May be infinite, like `ceiling`.
    ceiling: float

    @classmethod
    def of(cls, known: Known, rules: Rules) -> Self:
        settings, (members, cases, values) = rules.settings, known[:3]
        if len(rules.excluded):
            stays = ~np.isin(cases, rules.excluded)
            members, cases, values = members[stays], cases[stays], values[stays]
        counts = np.bincount(members, minlength=known.n_members)
        order = case_order(settings.seed, known.n_cases, 2 * int(counts.max()) + 9, rules.excluded)
        places = _places(cases, order, known.n_cases)
        keys = members * (len(order) + len(cases)) + places
        turn = np.argsort(keys, kind="stable")
        keys, cases, values = keys[turn], cases[turn], values[turn]
        losses = losses_of(values[None], settings)[0]
        has_failed = np.isnan(losses)
        floor, ceiling = settings.bounds(known.are_booleans and len(values) > 0)
        is_twice = np.diff(keys, prepend=-1) == 0
        if (is_wrong := is_twice | (losses < floor) | (losses > ceiling)).any():
            at = is_wrong.argmax()
            raise _refusal(int(members[turn[at]]), int(cases[at]), is_twice[at], rules)

        best, worst = (each.reduce(losses, initial=np.nan) for each in (np.fmin, np.fmax))
        is_large = any(_LARGE < abs(end) < math.inf for end in (best, worst, floor, ceiling))
        unit = _SHRINK if is_large else 1.0
        best, worst, floor, ceiling = (unit * each for each in (best, worst, floor, ceiling))
        losses = losses * unit
        if has_failed.any():
            losses[has_failed] = _penalty(best, worst, floor, ceiling, settings.sign < 0)
        costs = rules.costs_of(cases, values)
        shape = known.n_cases - len(rules.excluded), order, counts, places[turn]
        return cls(*shape, losses, has_failed, costs, unit * settings.sign, floor, ceiling)

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def means(self) -> Floats:
        """Each member's, over its known cells."""
        return self.sums(self.losses) / np.maximum(self.counts, 1)

    @cached_property
    def spent(self) -> Floats:
        """On each member."""
        return self.counts.astype(np.float64) if self.costs is None else self.sums(self.costs)

    @cached_property
    def reached(self) -> Indices:
        """How many of the first cases of `order` each member is known on, without a gap."""
        turns = np.arange(len(self.places)) - self.starts.repeat(self.counts)
        return self.sums(self.places == turns).astype(np.int64)

    def sums(self, values: Floats | Mask) -> Floats:
        """Each member's sum of `values`, which has one for each known cell."""
        sums, has_cells = np.zeros(len(self.counts)), self.counts > 0
        sums[has_cells] = np.add.reduceat(values, self.starts[has_cells], dtype=np.float64)
        return sums

    def block(self, members: Indices, count: int) -> Floats:
        """These members' losses at the first places. What it says past `reached` is void."""
        return self.losses.take(self.starts[members, None] + np.arange(count), mode="clip")

    def row(self, member: int) -> Floats:
        """A member's loss at each place, or NaN."""
        own = slice(self.starts[member], self.starts[member] + self.counts[member])
        row = np.full(self._n_places, np.nan)
        row[self.places[own]] = self.losses[own]
        return row

    def lacked_by_all(self, members: Indices, start: int, end: int) -> Indices:
        """The cases at the places from `start` to `end` on which none of them is known."""
        is_asked = np.zeros(len(self.counts), np.bool_)
        is_asked[members] = self.counts[members] > start
        known = self.places[is_asked.repeat(self.counts)] if is_asked.any() else self.places[:0]
        return np.delete(self.order[start:end], known[(known >= start) & (known < end)] - start)

    @cached_property
    def _n_places(self) -> int:
        return max(len(self.order), int(self.places.max(initial=0)) + 1)


def _penalty(best: float, worst: float, floor: float, ceiling: float, are_scores: bool) -> float:
    if ceiling < math.inf:
        return ceiling
    if math.isnan(worst):  # Nothing has worked.
        return max(floor, 0.0)
    penalty = worst + _PENALTY * (worst - best or abs(worst) or 1)
    return min(penalty, 0.0) if are_scores and best < 0 and worst <= 0 else penalty


def _places(cases: Indices, order: Indices, n_cases: int) -> Indices:
    if n_cases <= 16 * len(cases):
        table = np.full(n_cases, -1)
        table[order] = np.arange(len(order))
        places = table[cases]
    else:
        turn = np.argsort(order)
        places = turn.take(order[turn].searchsorted(cases), mode="clip")
        places[order[places] != cases] = -1
    if (is_past := places < 0).any():
        places[is_past] = len(order) + np.unique(cases[is_past], return_inverse=True)[1]
    return places


def _refusal(member: int, case: int, is_twice: bool, rules: Rules) -> InvalidInputError:
    settings = rules.settings
    cell = f"member {member + settings.index_base} on case {case + settings.index_base}"
    if is_twice:
        return InvalidInputError("invalid_errors", f"The value of {cell} is given twice.")
    if settings.lowest is None and settings.highest is None:
        return negative_error("member", member, case, settings)
    return InvalidInputError(
        "invalid_errors",
        f"The value of {cell} is not between lowest and highest, which apply after transform. "
        "Widen them. For errors, lowest is 0 unless it is given.",
    )
