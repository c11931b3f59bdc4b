"""Who won a study, in words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from roids.study.analysis.results import StudyResults
from roids.study.analysis.statistics import ALPHA, Summary


@dataclass(frozen=True)
class Verdict:
    """A `winner` has the lowest median, and is significantly better than every other method."""

    problem: str
    winner: str | None
    detail: str


def problem_verdicts(study: StudyResults, summary: Summary) -> list[Verdict]:
    """For the problems that every method has met. A single method has nobody to beat."""
    verdicts = [
        _verdict(problem, study.methods, summary)
        for problem in study.problems
        if len(study.methods) > 1
        and all((problem, method) in summary.medians for method in study.methods)
    ]
    return [
        replace(each, detail=f"{each.detail} {lengths[1]}")
        if (lengths := study.unequal_lengths(each.problem))
        else each
        for each in verdicts
    ]


def overall_verdict(study: StudyResults, summary: Summary) -> str:
    verdicts = problem_verdicts(study, summary)
    if len(study.methods) == 1:
        return "The study has one method, so there is nothing to compare."
    if not verdicts:
        return "No problem has a result of every method."
    sentences = [verdicts[0].detail] if len(study.problems) == 1 else _tally(verdicts, summary)
    lengths = [found for each in verdicts if (found := study.unequal_lengths(each.problem))]
    if lengths and len(study.problems) > 1:
        sentences.append(max(lengths)[1])
    if _has_too_few_runs(summary):
        sentences.append("With so few runs, no difference can be significant.")
    return " ".join(sentences)


def listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _verdict(problem: str, methods: Sequence[str], summary: Summary) -> Verdict:
    medians = {method: summary.medians[problem, method].median for method in methods}
    lowest = min(medians.values())
    leaders = [method for method in methods if medians[method] == lowest]
    if math.isinf(lowest):
        return Verdict(problem, None, "No winner: every method failed in half its runs or more.")
    if len(leaders) > 1:
        return Verdict(problem, None, f"No winner: {listed(leaders)} share the lowest median.")
    (leader,) = leaders
    rivals = [method for method in methods if method != leader]
    beaten = [rival for rival in rivals if summary.is_better(problem, leader, rival)]
    if beaten == rivals:
        detail = f"The winner is {leader}: it is significantly better than {listed(beaten)}."
        return Verdict(problem, leader, detail)
    level = " or ".join(rival for rival in rivals if rival not in beaten)
    how = (
        f"and is significantly better than {listed(beaten)}, but not than {level}"
        if beaten
        else f"but is not significantly better than {level}"
    )
    return Verdict(problem, None, f"No clear winner: {leader} has the lowest median, {how}.")


def _tally(verdicts: Sequence[Verdict], summary: Summary) -> list[str]:
    wins = Counter(verdict.winner for verdict in verdicts if verdict.winner is not None)
    counts = [f"{method} wins {n}" for method, n in wins.most_common()]
    if n_open := len(verdicts) - wins.total():
        counts.append(f"{n_open} {'has' if n_open == 1 else 'have'} no clear winner")
    best = min(summary.mean_ranks.values())
    leaders = [method for method, rank in summary.mean_ranks.items() if rank == best]
    tally = f"Of {len(verdicts)} problem{'s' * (len(verdicts) > 1)}, {listed(counts)}."
    return [
        tally if wins else "No problem has a clear winner.",
        f"The best mean rank is that of {listed(leaders)}: {best:.2f}.",
    ]


def _has_too_few_runs(summary: Summary) -> bool:
    """Whether two samples that do not overlap at all would still fail the corrected test."""
    n = max(median.runs for median in summary.medians.values())
    tests = summary.comparisons.values()
    is_out_of_reach = 2 * len(tests) / math.comb(2 * n, n) >= ALPHA
    return is_out_of_reach and all(test.better is None for test in tests)
