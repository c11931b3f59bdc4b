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
from roids.sampling.order import Floats, Indices, Mask
from roids.sampling.racing.cells import Cells
from roids.sampling.racing.known import Known, case_order
from roids.sampling.racing.proof import beaten_by_test, beaten_for_certain
from roids.sampling.racing.settings import RaceSettings, Rules
from roids.sampling.racing.standings import Standings
from roids.sampling.values.case_errors import SamplingWarning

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
            infinite for one that has only failed.
        evaluations: From `race`, the cells that are known. From `best`, those that it asked for.
        settled: Whether no member's mean over these cases beats that of `best` by more than the
            `tolerance`: with the `confidence`, or for certain if the race has none.
        measure: The `members` and `cases` to evaluate next, or None at the end.
        failures: On how many of its known cases each member failed.
        warnings: What the caller should know, each with a `code` and a `detail`.
        cost: What `evaluations` came to by `costs`, or else their number.
    """

    best: int
    estimates: Floats
    evaluations: int
    settled: bool
    measure: Block | None
    failures: Indices
    warnings: list[SamplingWarning]
    cost: float


def step(known: Known, rules: Rules) -> Race:
    cells, settings = Cells.of(known, rules), rules.settings
    standings, cost = Standings.of(cells), float(cells.spent.sum())
    left = math.inf if settings.budget is None else settings.budget - cost
    block: Block | None
    if len(new := np.flatnonzero(cells.counts == 0)):
        settled, block = False, _first_cases(new, known.n_cases, left, rules)
    else:
        settled, block = _next_cases(cells, standings, left, rules)
    base, failures = settings.index_base, cells.sums(cells.has_failed).astype(np.int64)
    means = np.where(failures == cells.counts, np.inf, standings.means)
    return Race(
        best=standings.leader + base,
        estimates=np.where(cells.counts > 0, means, np.nan) / cells.unit + 0.0,
        evaluations=len(cells.losses),
        settled=settled and not cells.has_failed.all(),
        measure=block and Block(block.members + base, block.cases + base),
        failures=failures,
        warnings=_warnings(cells, standings.leader, failures, settings),
        cost=cost,
    )


def _first_cases(members: Indices, n_cases: int, left: float, rules: Rules) -> Block:
    def order(count: int) -> Indices:
        return case_order(rules.settings.seed, n_cases, count, rules.excluded)

    if left == math.inf:
        return Block(members, order(_FIRST_CASES))
    least, usual = 1.0, 1.0  # The cost of the first case, and of any.
    if isinstance(rules.costs, str):
        least, usual = math.ulp(0.0), math.inf
    elif rules.costs is not None:
        least, usual = rules.costs[order(1)[0]], rules.costs.mean()
    if left < least * len(members):
        raise InvalidInputError(
            "budget_too_small",
            f"budget leaves {max(left, 0):g}, and {len(members)} members have no evaluation yet. "
            "Give enough for one each.",
        )
    cases = order(max(1, int(min(_FIRST_SHARE * left / len(members) / usual, n_cases))))
    if isinstance(rules.costs, np.ndarray):
        cases = _affordable(cases, rules.costs[cases] * len(members), 2 * _FIRST_SHARE * left)
    return Block(members, cases)


def _next_cases(
    cells: Cells, standings: Standings, left: float, rules: Rules
) -> tuple[bool, Block | None]:
    """Whether the race is settled, and what to evaluate if it goes on."""
    leader, reached, budget = standings.leader, cells.reached, rules.settings.budget
    is_open = _open(cells, standings, rules.settings)
    can_prove = reached[leader] == cells.n_cases or cells.ceiling < math.inf
    if not is_open.any() and (can_prove or len(is_open) == 1):
        return True, None
    if left <= 0:
        return False, None

    rivals = np.flatnonzero(is_open)
    if budget is not None:
        hopes = (standings.gaps - _OPTIMISM * standings.errors)[rivals]
        rivals = rivals[np.argsort(hopes, kind="stable")][: _field(cells, budget) - 1]
    field = np.append(leader, rivals)
    start = int(reached[field].min())
    members = field[reached[field] == start]
    if not len(rivals):  # Only a case that the leader has not met can still change the result.
        size = start + 1
    elif budget is None:
        size = max(_FIRST_CASES // 2, int(_GROWTH_TO_PROOF * start))
    else:
        size = int(_GROWTH * start + 1)
    end = start + size
    if (furthest := reached[field].max()) > start:
        end = min(end, furthest)
    # No cell is asked for twice, so a block holds only the cases that all its members lack.
    cases = cells.lacked_by_all(members, start, end)
    if budget is None:
        return False, Block(np.sort(members), cases)

    usual = most = np.ones(len(cases)) if cells.costs is None else cells.costs.max(keepdims=True)
    if isinstance(rules.costs, np.ndarray):
        usual = most = rules.costs[cases]
    elif rules.costs:  # It is not known beforehand, so a block may pass the budget by a little.
        usual = np.full(len(cases), (cells.spent / cells.counts)[members].mean())
        most, left = most.repeat(len(cases)), max(left + _LARGEST_SHARE * budget, most[0])
    if not len(members := members[most[0] * np.arange(1, len(members) + 1) <= left]):
        return False, None
    cases = _affordable(cases, most * len(members), left)
    if len(rivals):
        cases = _affordable(cases, usual * len(members), _LARGEST_SHARE * budget)
    return False, Block(np.sort(members), cases)


def _affordable(cases: Indices, costs: Floats, most: float) -> Indices:
    return cases[: max(int(costs.cumsum().searchsorted(most, "right")), 1)]


def _field(cells: Cells, budget: float) -> int:
    """How many members are still in the running. Whole rows may have been known from the start."""
    whole = cells.spent[cells.counts == cells.n_cases].sum()
    spent = (cells.spent.sum() - whole) / (budget - whole)
    progress = max(0.0, (spent - _FIRST_SHARE) / (1 - _FIRST_SHARE))
    first = _FIRST_FIELD * len(cells.counts)
    return max(2, round(first * math.pow(_LAST_FIELD / first, progress)))


def _open(cells: Cells, standings: Standings, settings: RaceSettings) -> Mask:
    """The members that may yet beat the leader."""
    leader, tolerance = standings.leader, settings.tolerance * abs(cells.unit)
    shared = np.minimum(cells.reached, cells.reached[leader])
    is_open = shared < cells.n_cases
    is_open[leader] = False
    if cells.floor > -math.inf or (cells.counts == cells.n_cases).any():
        is_open &= ~beaten_for_certain(cells, leader, tolerance)
    risk = 1 - (settings.confidence or 1)
    if risk and cells.floor > -math.inf and is_open.any():
        # A test takes time, and those who are not behind would hardly lose it.
        is_behind = standings.gaps - standings.gaps[leader] + tolerance > 0
        lengths, level = shared * (is_open & is_behind), risk / (len(is_open) - 1)
        is_open &= ~beaten_by_test(cells, leader, lengths, tolerance, level)
    return np.asarray(is_open)


def _warnings(
    cells: Cells, leader: int, failures: Indices, settings: RaceSettings
) -> list[SamplingWarning]:
    found, n_failed = {}, int(failures.sum())
    if n_failed and cells.has_failed.all():
        found["no_usable_errors"] = "Every evaluation has failed, so no member is the best."
    elif n_failed:
        penalty = cells.losses[cells.has_failed.argmax()] / cells.unit + 0.0
        found["failed_cases"] = (
            f"{n_failed} of {len(cells.losses)} values are failures, {failures[leader]} of them "
            f"the leader's. Each counts as {penalty:g}, which you can change by setting "
            f"{'highest' if settings.sign > 0 else 'lowest'}. If these cells were not evaluated, "
            "mark them so, or list only the known cells."
        )
    if settings.confidence and cells.floor == -math.inf and len(cells.losses):
        found["no_bounds"] = (
            "Any case not yet seen could have any score, so nothing is proven until every member "
            "has met every case. Give lowest and highest, or booleans for passes and failures."
        )
    return [SamplingWarning(*each) for each in found.items()]
