"""What a session gives back: how often it used each case, and what it has learnt of them."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from roids.sampling.records.storage import History, Receipt, Update
from roids.sampling.samplers.base import Sampler

_MOST_POINTS = 200


@dataclass(frozen=True)
class CaseCounts:
    """For each case, in how many of the generations it was picked, and in how many excluded."""

    generations: int
    included: list[int]
    excluded: list[int]


@dataclass(frozen=True)
class FindingsPoint:
    """The findings as they stood after one generation, in counts."""

    generation: int
    evaluations: int
    saved: int
    n_wrong: int
    n_hard: int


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
        history: The same over the run, at up to 200 generations.
    """

    wrong: list[int]
    hard: list[int]
    evaluations: int
    measured: int
    saved: int
    examined: int
    history: list[FindingsPoint] = field(repr=False)


def count_cases(history: History, n_cases: int) -> CaseCounts:
    included, excluded = np.zeros((2, n_cases), np.int64)
    served_from: Counter[int | None] = Counter()
    for refresh, cases in history.subsets:
        included[cases] += 1
        served_from[refresh] += 1
    for refresh, cases in history.exclusions:
        excluded[cases] += served_from[refresh]
    return CaseCounts(served_from.total(), included.tolist(), excluded.tolist())


def findings_of(sampler: Sampler, updates: list[Update]) -> Findings:
    base, last = sampler.settings.index_base, updates[-1].receipt if updates else Receipt()
    told = [*{u.told_up_to: u.receipt for u in updates if u.told_up_to is not None}.items()]
    shown = told[:: -(len(told) // _MOST_POINTS + 1)][::-1]
    return Findings(
        (sampler.excluded + base).tolist(),
        (sampler.hard + base).tolist(),
        last.evaluations,
        last.n_measured,
        max(last.saved, 0),
        sampler.n_examined,
        [FindingsPoint(at, t.evaluations, t.saved, t.n_wrong, t.n_hard) for at, t in shown],
    )
