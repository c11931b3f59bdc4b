"""What a session gives back: how often it used each case, and what it has learnt of them."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from roids.sampling.records.storage import History, Receipt, Update
from roids.sampling.samplers.method import Costs, Method

_MOST_POINTS = 200


@dataclass(frozen=True)
class CaseCounts:
    """For each case, in how many of the generations it was picked, and in how many excluded."""

    generations: int
    included: list[int]
    excluded: list[int]
    costs: list[float] | str | None = None  # As the session was given them.


@dataclass(frozen=True)
class FindingsPoint:
    """The findings as they stood after one generation.

    Attributes:
        estimate: The told members' mean over all cases, the excluded ones too. Members that failed
            or are wildly worse than the rest are left out. None if there are no others.
        reliability: From 0 to 1, how well that generation's subset ranked them. None if only their
            fitness, fewer than four at a time, or equal values were told.
        size: The cases in that subset.
    """

    generation: int
    evaluations: int
    saved: int
    n_wrong: int
    n_hard: int
    cost: float
    estimate: float | None
    reliability: float | None
    size: int | None


@dataclass(frozen=True)
class Findings:
    """What a session has learnt. An evaluation is of one member on one case.

    Attributes:
        wrong: The cases that it takes for outliers, and keeps out of subsets.
        hard: The cases that the population misses and could learn, hardest first.
        evaluations: How many were told and measured.
        measured: How many of those the session asked for.
        saved: How many more the same generations would have taken on all cases. A member that was
            told alone adds nothing. Evaluations that were not told are not known.
        examined: How many cases it has judged. It knows nothing of the others.
        cost: What the evaluations came to by the session's `costs`, or else their number.
        history: The same over the run, at up to 200 generations.
    """

    wrong: list[int]
    hard: list[int]
    evaluations: int
    measured: int
    saved: int
    examined: int
    cost: float
    history: list[FindingsPoint] = field(repr=False)


def count_cases(history: History, n_cases: int, costs: Costs) -> CaseCounts:
    included, excluded = np.zeros((2, n_cases), np.int64)
    served_from: Counter[int | None] = Counter()
    for refresh, cases in history.subsets:
        included[cases] += 1
        served_from[refresh] += 1
    for refresh, cases in history.exclusions:
        excluded[cases[cases < n_cases]] += served_from[refresh]
    given = costs.tolist() if isinstance(costs, np.ndarray) else costs
    return CaseCounts(served_from.total(), included.tolist(), excluded.tolist(), given)


def findings_of(sampler: Method, updates: list[Update]) -> Findings:
    base, last = sampler.settings.index_base, updates[-1].receipt if updates else Receipt()
    told = [*{u.told_up_to: u.receipt for u in updates if u.told_up_to is not None}.items()]
    shown = told[:: -(len(told) // _MOST_POINTS + 1)][::-1]
    parts: dict[int, list[Receipt]] = {at: [] for at, _ in shown}
    for update in updates:
        parts.get(update.generation, []).append(update.receipt)
    return Findings(
        (sampler.excluded + base).tolist(),
        (sampler.hard + base).tolist(),
        last.evaluations,
        last.n_measured,
        max(last.saved, 0),
        sampler.n_examined,
        last.evaluations + last.extra_cost,
        [_point(at, totals, parts[at]) for at, totals in shown],
    )


def _point(generation: int, totals: Receipt, parts: list[Receipt]) -> FindingsPoint:
    def mean(name: str) -> float | None:
        known = [(v, each.n_members) for each in parts if (v := getattr(each, name)) is not None]
        count = sum(n for _, n in known)
        return sum(value * (n / count) for value, n in known) if count else None

    counts = totals.evaluations, totals.saved, totals.n_wrong, totals.n_hard
    size = next((each.size for each in parts if each.size), None)
    cost = totals.evaluations + totals.extra_cost
    return FindingsPoint(generation, *counts, cost, mean("estimate"), mean("reliability"), size)
