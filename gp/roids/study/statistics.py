"""A study's statistics, all on the test MSE."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from roids.study.results import StudyResults

ALPHA = 0.05
_RESAMPLES = 2000
_MOST_RESAMPLED_AT_ONCE = 1_000_000
# Stands in for infinity where values are averaged, which would give NaN.
_HUGE = 1e300


@dataclass(frozen=True)
class Median:
    """With its 95% percentile bootstrap interval, which one run alone does not have."""

    problem: str
    method: str
    runs: int
    median: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Comparison:
    """A two-sided Mann-Whitney U test of `method` against `rival`.

    `p_holm` corrects for testing this pair on each problem. `effect` is Vargha and Delaney's A: the
    chance that a run of `method` has a lower error than a run of `rival`, a tie counting half.
    """

    problem: str
    method: str
    rival: str
    p: float
    p_holm: float
    effect: float

    @property
    def is_better(self) -> bool:
        return self.p < ALPHA and self.effect > 0.5

    @property
    def is_worse(self) -> bool:
        return self.p < ALPHA and self.effect < 0.5


@dataclass(frozen=True)
class Summary:
    medians: Mapping[tuple[str, str], Median]  # By problem and method.
    comparisons: Mapping[tuple[str, str], Comparison]  # By problem and rival.
    mean_ranks: Mapping[str, float]  # Of the medians, over the problems that all methods have met.
    reference: str  # The method that is compared with each other one.


def summarize(study: StudyResults) -> Summary:
    medians = {
        (problem, method): _median(problem, method, errors)
        for problem in study.problems
        for method in study.methods
        if len(errors := study.test_errors(problem, method))
    }
    reference = "roids" if "roids" in study.methods else study.methods[0]
    comparisons = {
        (each.problem, rival): each
        for rival in study.methods
        if rival != reference
        for each in _compare(study, reference, rival)
    }
    return Summary(medians, comparisons, _mean_ranks(study, medians), reference)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    raised = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(1, np.maximum.accumulate(raised))
    return [float(p) for p in corrected]


def _median(problem: str, method: str, errors: NDArray[np.float64]) -> Median:
    def restored(value: float) -> float:
        return math.inf if value > _HUGE / 1e6 else float(value)

    errors = np.minimum(errors, _HUGE)
    low = high = None
    if len(errors) > 1:
        with np.errstate(over="ignore"):  # In the standard error, which is not used.
            interval = stats.bootstrap(
                (errors,),
                np.median,
                n_resamples=_RESAMPLES,
                batch=max(1, _MOST_RESAMPLED_AT_ONCE // len(errors)),
                method="percentile",
                rng=0,
            ).confidence_interval
        low, high = restored(interval.low), restored(interval.high)
    return Median(problem, method, len(errors), restored(float(np.median(errors))), low, high)


def _compare(study: StudyResults, method: str, rival: str) -> list[Comparison]:
    tests = {}
    for problem in study.problems:
        own, other = study.test_errors(problem, method), study.test_errors(problem, rival)
        if len(own) and len(other):
            test = stats.mannwhitneyu(other, own)
            p = 1.0 if math.isnan(test.pvalue) else float(test.pvalue)  # All errors are equal.
            tests[problem] = p, float(test.statistic) / (len(own) * len(other))
    corrected = holm([p for p, _ in tests.values()])
    return [
        Comparison(problem, method, rival, p, p_holm, effect)
        for (problem, (p, effect)), p_holm in zip(tests.items(), corrected, strict=True)
    ]


def _mean_ranks(study: StudyResults, medians: Mapping[tuple[str, str], Median]) -> dict[str, float]:
    ranks = [
        stats.rankdata([medians[problem, method].median for method in study.methods])
        for problem in study.problems
        if all((problem, method) in medians for method in study.methods)
    ]
    return dict(zip(study.methods, np.mean(ranks, axis=0).tolist(), strict=True)) if ranks else {}
