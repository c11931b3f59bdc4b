"""One step of a race: from the known cells to those that are worth evaluating next.

All members meet the cases in one random order, so that they are compared on the same ones. With a
budget, everyone gets an equal part of its start, and the field then shrinks steadily to two. It is
chosen anew at each step, so that a member who was unlucky can return.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roids.errors import InvalidInputError
from roids.racing.cells import Cells, Floats, Mask
from roids.racing.proof import beaten_by_test, beaten_for_certain
from roids.racing.settings import RaceSettings
from roids.racing.standings import Standings
from roids.sampling.order import Indices
from roids.streams import output, stream_for

# With a budget, everyone gets a first share of it. Then the field shrinks geometrically, as in
# successive halving, but is picked anew at each step, by who may be best given its uncertainty.
_FIRST_SHARE = 0.06
_FIRST_FIELD, _LAST_FIELD = 0.75, 1.3  # A share of the members; a number, though two always run.
_OPTIMISM = 0.4  # Standard errors.
_GROWTH, _LARGEST_SHARE = 0.3, 0.04  # Of the cases that a member has; of the budget.
# Without one, all run until they are beaten.
_FIRST_CASES, _GROWTH_TO_PROOF = 8, 1 / 12


class Block(NamedTuple):
    """Each of `members` is to be evaluated on each of `cases`."""

    members: Indices
    cases: Indices


@dataclass(frozen=True)
class Race:
    """Where a race stands.

    Attributes:
        best: The member that leads, and at the end the winner.
        estimates: Each member's estimated mean over all cases, after `transform`. It is exact
            for a member that is known on every case, NaN for one that is known on none, and
            infinite for one that failed where another did not.
        evaluations: From `race`, the cells that are known. From `best`, those that it asked for.
        settled: Whether `best` is proven, with `confidence` if there is one.
        measure: The `members` and `cases` to evaluate next, or None at the end.
    """

    best: int
    estimates: Floats
    evaluations: int
    settled: bool
    measure: Block | None


def step(matrix: Floats, is_known: Mask, settings: RaceSettings) -> Race:
    """Both arrays are (members, cases)."""
    cells = Cells.of(matrix, is_known, settings)
    standings = Standings.of(cells)
    order = case_order(settings.seed, cells.n_cases)
    left = math.inf if settings.budget is None else settings.budget - len(cells.losses)
    block: Block | None
    if len(new := np.flatnonzero(cells.counts == 0)):
        settled, block = False, _first_cases(new, order, left)
    else:
        settled, block = _next_cases(cells, standings, order, left, settings)
    base = settings.index_base
    block = block and Block(block.members + base, block.cases + base)
    estimates = _estimates(cells, standings)
    return Race(standings.leader + base, estimates, len(cells.losses), settled, block)


def case_order(seed: int | str, n_cases: int) -> Indices:
    """Every member meets the cases in this order."""
    return np.argsort(output(stream_for("race", seed), np.arange(n_cases)))


def _first_cases(members: Indices, order: Indices, left: float) -> Block:
    if left < len(members):
        raise InvalidInputError(
            "budget_too_small",
            f"budget leaves {max(left, 0)} evaluations, and {len(members)} members have none yet. "
            "Give at least one for each.",
        )
    size = _FIRST_CASES if left == math.inf else max(1, int(_FIRST_SHARE * left / len(members)))
    return Block(members, order[:size])


def _next_cases(
    cells: Cells, standings: Standings, order: Indices, left: float, settings: RaceSettings
) -> tuple[bool, Block | None]:
    """Whether the race is settled, and what to evaluate if it goes on."""
    leader, n_cases = standings.leader, cells.n_cases
    reached = cells.reached(order)
    is_open = _open(cells, standings, order, reached)
    can_prove = reached[leader] == n_cases or cells.ceiling < math.inf
    if not is_open.any() and (can_prove or len(is_open) == 1):
        return True, None
    if left <= 0:
        return False, None

    rivals = np.flatnonzero(is_open)
    if settings.budget is not None:
        hopes = (standings.gaps - _OPTIMISM * standings.errors)[rivals]
        rivals = rivals[np.argsort(hopes, kind="stable")][: _field(cells, settings.budget) - 1]
    field = np.append(leader, rivals)
    start = int(reached[field].min())
    members = field[reached[field] == start]
    if not len(rivals):  # Only a case that the leader has not met can still change the result.
        size = start + 1
    elif settings.budget is None:
        size = max(_FIRST_CASES // 2, int(_GROWTH_TO_PROOF * start))
    else:
        size = int(min(_GROWTH * start + 1, _LARGEST_SHARE * settings.budget / len(members)))
    end = start + max(size, 1)
    if (furthest := reached[field].max()) > start:
        end = min(end, furthest)
    # No cell is asked for twice, so a block holds only the cases that all its members lack.
    cases = order[start:end]
    cases = cases[~cells.is_known[np.ix_(members, cases)].any(axis=0)]
    if left < math.inf:
        members = members[: int(left)]
        cases = cases[: int(left) // len(members)]
    return False, Block(np.sort(members), cases)


def _field(cells: Cells, budget: int) -> int:
    """How many members are still in the running. Whole rows may have been known from the start."""
    whole = cells.n_cases * int((cells.counts == cells.n_cases).sum())
    spent = (len(cells.losses) - whole) / (budget - whole)
    progress = max(0.0, (spent - _FIRST_SHARE) / (1 - _FIRST_SHARE))
    first = _FIRST_FIELD * len(cells.counts)
    return max(2, round(first * math.pow(_LAST_FIELD / first, progress)))


def _open(cells: Cells, standings: Standings, order: Indices, reached: Indices) -> Mask:
    """The members that may yet beat the leader. Each is known on `reached` cases of `order`."""
    leader, tolerance = standings.leader, cells.settings.tolerance * abs(cells.unit)
    shared = np.minimum(reached, reached[leader])
    is_open = ~beaten_for_certain(cells, leader, tolerance) & (shared < cells.n_cases)
    is_open[leader] = False
    risk = 1 - (cells.settings.confidence or 1)
    if risk and cells.floor > -math.inf and is_open.any():
        # A test takes time, and those who are not behind would hardly lose it.
        is_behind = standings.gaps - standings.gaps[leader] + tolerance > 0
        lengths, level = shared * (is_open & is_behind), risk / (len(is_open) - 1)
        is_open &= ~beaten_by_test(cells, leader, order, lengths, tolerance, level)
    return np.asarray(is_open)


def _estimates(cells: Cells, standings: Standings) -> Floats:
    means = standings.means
    if cells.ceiling == math.inf and (has_failed := cells.losses == cells.penalty).any():
        # A case on which nobody has a value speaks against nobody.
        is_sound = np.isin(cells.cases, cells.cases[~has_failed])
        is_out = cells.sums(has_failed & is_sound) > 0
        counts = cells.sums(~has_failed)
        plain = cells.sums(np.where(has_failed, 0, cells.losses)) / np.maximum(counts, 1)
        means = means if means[standings.leader] < cells.penalty / cells.n_cases else plain
        means = np.where(is_out | (counts == 0), np.inf, means)
    return np.asarray(np.where(cells.counts > 0, means, np.nan) / cells.unit + 0.0)
