"""A study's statistics, all on the test MSE."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from roids.study.analysis.results import StudyResults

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
    failed: int  # Those of the runs that count as infinitely bad.
    evaluations: int | None  # The median of its runs.


@dataclass(frozen=True)
class Comparison:
    """A two-sided Mann-Whitney U test of `method` against `rival`.

    `p_corrected` is Holm's p over all of the study's tests, and `p_holm` over this pair's alone.
    `effect` is Vargha and Delaney's A: the chance that a run of `method` has a lower error than a
    run of `rival`, a tie counting half.
    """

    problem: str
    method: str
    rival: str
    p: float
    p_holm: float
    p_corrected: float
    effect: float

    @property
    def better(self) -> str | None:
        """The method that is significantly better, by the corrected p."""
        if self.p_corrected >= ALPHA:
            return None
        return self.method if self.effect > 0.5 else self.rival


@dataclass(frozen=True)
class Summary:
    medians: Mapping[tuple[str, str], Median]  # By problem and method.
    comparisons: Mapping[tuple[str, str, str], Comparison]  # By problem, method and rival.
    mean_ranks: Mapping[str, float]  # Of the medians, over the problems that all methods have met.
    reference: str  # The method that comes first in all of its pairs.

    def is_better(self, problem: str, method: str, rival: str) -> bool:
        tests = self.comparisons
        test = tests.get((problem, method, rival)) or tests.get((problem, rival, method))
        return test is not None and test.better == method


def summarize(study: StudyResults) -> Summary:
    medians = {
        (problem, method): _median(problem, method, errors, study.evaluations(problem, method))
        for problem in study.problems
        for method in study.methods
        if len(errors := study.test_errors(problem, method))
    }
    reference = "roids" if "roids" in study.methods else study.methods[0]
    methods = [reference, *(method for method in study.methods if method != reference)]
    comparisons = _compare_all(study, methods)
    return Summary(medians, comparisons, _mean_ranks(study, medians), reference)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    raised = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(1, np.maximum.accumulate(raised))
    return [float(p) for p in corrected]


def _median(problem: str, method: str, errors: NDArray[np.float64], cost: int | None) -> Median:
    def restored(value: float) -> float:
        return math.inf if value > _HUGE / 1e6 else float(value)

    n_failed = int(np.isinf(errors).sum())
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
    median = restored(float(np.median(errors)))
    return Median(problem, method, len(errors), median, low, high, n_failed, cost)


def _compare_all(
    study: StudyResults, methods: Sequence[str]
) -> dict[tuple[str, str, str], Comparison]:
    found = {}
    for pair in itertools.combinations(methods, 2):
        tests = _compare(study, *pair)
        corrected = holm([p for p, _ in tests.values()])
        for (problem, (p, effect)), p_holm in zip(tests.items(), corrected, strict=True):
            found[problem, *pair] = p, p_holm, effect
    corrected = holm([p for p, _, _ in found.values()])
    return {
        key: Comparison(*key, p, p_holm, p_corrected, effect)
        for (key, (p, p_holm, effect)), p_corrected in zip(found.items(), corrected, strict=True)
    }


def _compare(study: StudyResults, method: str, rival: str) -> dict[str, tuple[float, float]]:
    """The p and the effect on each problem that both have met."""
    tests = {}
    for problem in study.problems:
        own, other = study.test_errors(problem, method), study.test_errors(problem, rival)
        if len(own) and len(other):
            test = stats.mannwhitneyu(other, own)
            p = 1.0 if math.isnan(test.pvalue) else float(test.pvalue)  # All errors are equal.
            tests[problem] = p, float(test.statistic) / (len(own) * len(other))
    return tests


def _mean_ranks(study: StudyResults, medians: Mapping[tuple[str, str], Median]) -> dict[str, float]:
    ranks = [
        stats.rankdata([medians[problem, method].median for method in study.methods])
        for problem in study.problems
        if all((problem, method) in medians for method in study.methods)
    ]
    return dict(zip(study.methods, np.mean(ranks, axis=0).tolist(), strict=True)) if ranks else {}
