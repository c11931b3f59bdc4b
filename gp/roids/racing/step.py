"""One step of a race: from the known cells to those that are worth evaluating next."""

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

FIRST_SHARE = 0.15
FIRST_CASES = 8
GROWTH = 1.4
GROWTH_TO_PROOF = 1.15
OPTIMISM = 2.0
BATCH = 0.25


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
            for a member that is known on every case, and NaN for one that is known on none.
        evaluations: From `race`, the cells that are known. From `best`, those that it asked for.
        settled: Whether `best` is proven, with `confidence` if there is one.
        measure: The `members` and `cases` to evaluate next, or None at the end.
    """

    best: int
    estimates: Floats
    evaluations: int
    settled: bool
    measure: Block | None


def step(matrix: Floats, settings: RaceSettings) -> Race:
    """`matrix` is (members, cases), with gaps where nothing is known."""
    cells = Cells.of(matrix, settings)
    standings = Standings.of(cells)
    order = np.argsort(output(stream_for("race", settings.seed), np.arange(cells.n_cases)))
    left = math.inf if settings.budget is None else settings.budget - len(cells.losses)
    if len(new := np.flatnonzero(cells.counts == 0)):
        settled, block = False, _first_cases(new, order, left)
    else:
        settled, block = _next_cases(cells, standings, order, left, settings)
    base = settings.index_base
    block = block and Block(block.members + base, block.cases + base)
    estimates = _estimates(cells, standings)
    return Race(standings.leader + base, estimates, len(cells.losses), settled, block)


def _first_cases(members: Indices, order: Indices, left: float) -> Block:
    if left < len(members):
        raise InvalidInputError(
            "budget_too_small",
            f"budget leaves {max(left, 0)} evaluations, and {len(members)} members have none yet. "
            "Give at least one for each.",
        )
    size = FIRST_CASES if left == math.inf else max(1, int(FIRST_SHARE * left / len(members)))
    return Block(members, order[:size])


def _next_cases(
    cells: Cells, standings: Standings, order: Indices, left: float, settings: RaceSettings
) -> tuple[bool, Block | None]:
    """Whether the race is settled, and what to evaluate if it goes on."""
    leader, n_cases = standings.leader, cells.n_cases
    is_known = cells.is_known.take(order, axis=1)
    reached = np.where(cells.counts == n_cases, n_cases, is_known.argmin(axis=1))
    is_open = _open(cells, leader, order, reached, settings)
    can_prove = reached[leader] == n_cases or cells.ceiling < math.inf
    if not is_open.any() and (can_prove or len(is_open) == 1):
        return True, None
    if left <= 0:
        return False, None

    rivals = np.flatnonzero(is_open)
    if not len(rivals):  # Only a case that the leader has not met can still change the result.
        members, end = np.array([leader]), min(n_cases, 2 * reached[leader] + 1)
    else:
        if left < math.inf:
            hopes = (standings.gaps - OPTIMISM * standings.errors)[rivals]
            rivals = rivals[np.argsort(hopes, kind="stable")][
                : math.ceil(BATCH * (hopes < 0).sum()) or 1
            ]
        members = np.append(rivals, leader)
        start = reached[members].min()
        members = members[reached[members] == start]
        growth = GROWTH if left < math.inf else GROWTH_TO_PROOF
        end = int(start * growth) + (1 if left < math.inf else FIRST_CASES // 2)
        end = min(end, reached[reached > start].min(initial=n_cases)) if left == math.inf else end
    # No cell is asked for twice, so a block holds only the cases that all its members lack.
    cases = order[:end][~is_known[members, :end].any(axis=0)]
    if left < math.inf:
        members = members[: int(left)]
        cases = cases[: int(left) // len(members)]
    return False, Block(np.sort(members), cases)


def _open(
    cells: Cells, leader: int, order: Indices, reached: Indices, settings: RaceSettings
) -> Mask:
    """The members that may yet beat the leader. Each is known on `reached` cases of `order`."""
    tolerance = settings.tolerance * abs(cells.unit)
    is_open = ~beaten_for_certain(cells, leader, tolerance)
    shared = np.minimum(reached, reached[leader])
    is_open[leader] = False
    is_open &= shared < cells.n_cases
    risk = 1 - (settings.confidence or 1)
    if risk and cells.floor > -math.inf:
        for size in np.unique(shared[is_open & (shared > 0)]):
            rivals = np.flatnonzero(is_open & (shared == size))
            level = risk / (len(is_open) - 1)
            is_open[rivals] = ~beaten_by_test(cells, leader, rivals, order[:size], tolerance, level)
    return is_open


def _estimates(cells: Cells, standings: Standings) -> Floats:
    """The leader's mean plus each member's gap, since the members met cases of unlike hardness."""
    counts, losses = cells.counts, cells.losses
    has_failed = (losses == cells.penalty) & (cells.ceiling == math.inf)
    means = cells.sums(losses) / np.maximum(counts, 1)
    estimates = np.where(counts == cells.n_cases, means, means[standings.leader] + standings.gaps)
    if len(losses):
        estimates = np.clip(estimates, losses.min(), losses.max())
    estimates[cells.sums(has_failed) > 0] = np.inf
    estimates[counts == 0] = np.nan
    return np.asarray(estimates / cells.unit + 0.0)
