"""A study's tables, as cells that any format can show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from roids.study.analysis.results import StudyResults
from roids.study.analysis.statistics import ALPHA, Median, Summary
from roids.study.analysis.verdicts import problem_verdicts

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
    n_text_columns: int = 1  # The leading ones. The others hold numbers.


def number(value: float) -> str:
    """Three significant digits, or all the digits of a value from 1,000 up to a million."""
    if math.isinf(value):
        return "inf"
    return f"{value:.0f}" if 999.5 <= value < 1e6 else f"{value:#.3g}".rstrip(".")


def grids(study: StudyResults, summary: Summary, published: Published | None = None) -> list[Grid]:
    """Each caption carries the study's caveats, since a table may be pasted without the others."""
    tables = [_medians(study, summary, published or {})]
    if summary.comparisons:
        tables.append(_tests(study, summary))
    return [replace(grid, caption=" ".join([grid.caption, *study.caveats])) for grid in tables]


def verdict_grid(study: StudyResults, summary: Summary) -> Grid:
    rows = [
        [Cell(verdict.problem), Cell(verdict.detail, verdict.winner is not None)]
        for verdict in problem_verdicts(study, summary)
    ]
    caption = "A winner has the lowest median, and is significantly better than every other method."
    return Grid(caption, ["problem", "verdict"], rows, n_text_columns=2)


def settings_grid(study: StudyResults) -> Grid:
    """A setting that differs between problems has each value with the problems that use it."""

    def cell(name: str, method: str) -> Cell:
        users: dict[str, list[str]] = {}
        for problem in study.problems:
            value = study.settings.get((problem, method), {}).get(name)
            text = ", ".join(value) if isinstance(value, list) else str(value)
            users.setdefault("–" if value is None else text, []).append(problem)
        notes = [f"{text}: {', '.join(problems)}" for text, problems in users.items()]
        return Cell(next(iter(users))) if len(users) == 1 else Cell("by problem", notes=notes)

    names = dict.fromkeys(
        name for each in study.settings.values() for name in each if each[name] is not None
    )
    rows = [[Cell(name), *(cell(name, method) for method in study.methods)] for name in names]
    caption = "The settings of each method's runs, with the preset's values filled in."
    return Grid(caption, ["setting", *study.methods], rows, 1 + len(study.methods))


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
                number(each.median),
                len(found) > 1 and each.median == lowest != math.inf,
                _interval(each)
                + _cost(each)
                + _runs(each, study.repetitions)
                + paper(problem, method),
            )
            for method, each in found.items()
        }
        rows.append(
            [Cell(problem), *(cells.get(method, Cell("no runs")) for method in study.methods)]
        )
    if ranks := summary.mean_ranks:
        best = min(ranks.values())
        ranked = (Cell(f"{r:.2f}", r == best, paper(MEAN_RANK, m)) for m, r in ranks.items())
        rows.append([Cell(MEAN_RANK), *ranked])
    is_complete = len(study.trials) == study.n_runs
    runs = f"{study.repetitions} run{'s' * (study.repetitions > 1)}"
    caption = (
        f"Median test MSE of {runs if is_complete else f'up to {runs}'} in each cell, with its "
        "95% bootstrap interval and a run's median evaluations. The lowest in each row is bold."
    )
    return Grid(caption, ["problem", *study.methods], rows)


def _interval(median: Median) -> list[str]:
    if median.low is None or median.high is None:
        return []
    return [f"{number(median.low)} to {number(median.high)}"]


def _cost(median: Median) -> list[str]:
    if (count := median.evaluations) is None:
        return []
    return [f"{count:,} evaluations" if count < 1e6 else f"{number(count / 1e6)}M evaluations"]


def _runs(median: Median, planned: int) -> list[str]:
    notes = [f"{median.runs} of {planned} runs"] if median.runs < planned else []
    return [*notes, f"{median.failed} of {median.runs} failed"] if median.failed else notes


def _tests(study: StudyResults, summary: Summary) -> Grid:
    place = {problem: index for index, problem in enumerate(study.problems)}
    rows = [
        [
            Cell(test.problem),
            Cell(f"{test.method} against {test.rival}"),
            Cell("not significant") if test.better is None else Cell(f"{test.better} better", True),
            Cell(_p_value(test.p)),
            Cell(_p_value(test.p_corrected)),
            Cell(f"{test.effect:.2f}"),
        ]
        for test in sorted(summary.comparisons.values(), key=lambda test: place[test.problem])
    ]
    caption = (
        "Two-sided Mann-Whitney U tests of every pair of methods. A method is better where p is "
        f"under {ALPHA} after Holm's correction for all tests in this table. A is the chance "
        "that a run of the first method has a lower test MSE than a run of the second."
    )
    return Grid(caption, ["problem", "methods", "result", "p", "corrected p", "A"], rows, 3)


def _p_value(p: float) -> str:
    """With the digits that it takes to see on which side of ALPHA it lies."""
    texts = (f"{p:.{digits}g}" for digits in range(2, 18))
    return next(text for text in texts if (float(text) < ALPHA) == (p < ALPHA))
