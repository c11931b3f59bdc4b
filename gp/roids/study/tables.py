"""A study's tables, as cells that any format can show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from roids.study.results import StudyResults
from roids.study.statistics import ALPHA, Median, Summary

MEAN_RANK = "mean rank"
Published = Mapping[str, Mapping[str, str]]  # By problem or MEAN_RANK, then by method.


@dataclass(frozen=True)
class Cell:
    text: str
    is_best: bool = False
    notes: Sequence[str] = ()  # In smaller type, where the format has one.


@dataclass(frozen=True)
class Grid:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def number(value: float) -> str:
    """Three significant digits, or all the digits of a value from 1,000 up to a million."""
    if math.isinf(value):
        return "inf"
    return f"{value:.0f}" if 999.5 <= value < 1e6 else f"{value:#.3g}".rstrip(".")


def grids(study: StudyResults, summary: Summary, published: Published | None = None) -> list[Grid]:
    medians = _medians(study, summary, published or {})
    return [medians, _tests(study, summary)] if summary.comparisons else [medians]


def _medians(study: StudyResults, summary: Summary, published: Published) -> Grid:
    def paper(row: str, method: str) -> list[str]:
        return [f"paper: {published[row][method]}"] if method in published.get(row, {}) else []

    rows = []
    for problem in study.problems:
        found = {
            m: summary.medians[problem, m] for m in study.methods if (problem, m) in summary.medians
        }
        lowest = min((each.median for each in found.values()), default=None)
        cells = {
            method: Cell(
                number(each.median), each.median == lowest, _interval(each) + paper(problem, method)
            )
            for method, each in found.items()
        }
        rows.append([Cell(problem), *(cells.get(method, Cell("")) for method in study.methods)])
    if ranks := summary.mean_ranks:
        best = min(ranks.values())
        ranked = (Cell(f"{r:.2f}", r == best, paper(MEAN_RANK, m)) for m, r in ranks.items())
        rows.append([Cell(MEAN_RANK), *ranked])
    caption = "Median test MSE, with its 95% bootstrap interval. The lowest in each row is bold."
    return Grid(caption, ["problem", *study.methods], rows)


def _interval(median: Median) -> list[str]:
    if median.low is None or median.high is None:
        return []
    return [f"{number(median.low)} to {number(median.high)}"]


def _tests(study: StudyResults, summary: Summary) -> Grid:
    rivals = [method for method in study.methods if method != summary.reference]
    rows = []
    for problem in study.problems:
        row = [Cell(problem)]
        for rival in rivals:
            if test := summary.comparisons.get((problem, rival)):
                verdict = (
                    "better" if test.is_better else "worse" if test.is_worse else "not significant"
                )
                notes = f"p = {test.p:.2g}, Holm {test.p_holm:.2g}", f"A = {test.effect:.2f}"
                row.append(Cell(verdict, test.is_better, notes))
            else:
                row.append(Cell(""))
        rows.append(row)
    caption = (
        f"How {summary.reference} fares, by two-sided Mann-Whitney U tests at p under {ALPHA}. "
        "Holm's p corrects for the tests in its column. A is the chance that a run of "
        f"{summary.reference} has a lower test MSE than one of its rival."
    )
    return Grid(caption, ["problem", *(f"against {rival}" for rival in rivals)], rows)
