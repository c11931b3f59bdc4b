"""A study as CSV, Markdown and LaTeX. Users' names stay text in each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields, replace

from roids.expression.export.text.latex_text import latex_text
from roids.report.suspect_rows import inert
from roids.study.analysis.results import StudyResults, Trial
from roids.study.analysis.statistics import Summary
from roids.study.output.tables import Cell, Grid


def runs_csv(trials: Iterable[Trial]) -> str:
    def row(trial: Trial) -> tuple[object, ...]:
        # In brackets, a formula that starts with a minus is still Python, and not a spreadsheet's.
        if trial.formula and trial.formula.startswith("-"):
            trial = replace(trial, formula=f"({trial.formula})")
        return astuple(trial)

    return _csv([field.name for field in fields(Trial)], map(row, trials))


def summary_csv(studies: Iterable[tuple[StudyResults, Summary]]) -> str:
    """A row for each problem and method, with the test of the reference method against it."""
    header = ["study", "problem", "method", "runs", "median", "low", "high", "mean_rank"]
    header += ["reference", "p", "p_holm", "effect"]
    header += ["p_corrected", "better", "planned_runs", "failed_runs", "caveats", "evaluations"]
    rows = []
    for study, summary in studies:
        caveats = " ".join(study.caveats)
        for (problem, method), median in summary.medians.items():
            row = [study.name, problem, method, median.runs, median.median, median.low, median.high]
            row.append(summary.mean_ranks.get(method))
            if test := summary.comparisons.get((problem, summary.reference, method)):
                row += test.method, test.p, test.p_holm, test.effect, test.p_corrected, test.better
            else:
                row += [None] * 6
            rows.append([*row, study.repetitions, median.failed, caveats, median.evaluations])
    return _csv(header, rows)


def pairs_csv(study: StudyResults, summary: Summary) -> str:
    """A row for each problem and pair of methods."""
    header = ["problem", "method", "rival", "runs", "rival_runs"]
    header += ["p", "p_corrected", "effect", "better", "caveats"]
    header += ["evaluations", "rival_evaluations"]
    caveats, rows = " ".join(study.caveats), []
    for (problem, *pair), test in summary.comparisons.items():
        runs = [summary.medians[problem, method].runs for method in pair]
        found = test.p, test.p_corrected, test.effect, test.better
        costs = [study.evaluations(problem, method) for method in pair]
        rows.append([problem, *pair, *runs, *found, caveats, *costs])
    return _csv(header, rows)


def markdown(grids: Iterable[Grid]) -> str:
    def escaped(text: str) -> str:
        # An underscore inside a word is not markup.
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))

    def shown(cell: Cell) -> str:
        text = f"**{escaped(cell.text)}**" if cell.is_best else escaped(cell.text)
        return f"{text} ({escaped('; '.join(cell.notes))})" if cell.notes else text

    parts = []
    for grid in grids:
        lines = [map(escaped, grid.header), ["---"] * len(grid.header)]
        lines += [map(shown, row) for row in grid.rows]
        parts += [escaped(grid.caption), "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    return "\n\n".join(parts) + "\n"


def latex(grids: Iterable[Grid]) -> str:
    """`table` environments that need no package."""

    def shown(cell: Cell) -> str:
        text = rf"\textbf{{{latex_text(cell.text)}}}" if cell.is_best else latex_text(cell.text)
        notes = "".join(rf"\\{{\scriptsize {latex_text(note)}}}" for note in cell.notes)
        return (
            rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{{{text}}}{notes}\end{{tabular}}"
            if notes
            else text
        )

    lines = []
    for grid in grids:
        # The braces keep a name that starts with [ or * from being read as part of the \\ before.
        header, *rows = (
            "{}" + " & ".join(map(shown, row)) + r" \\"
            for row in ([Cell(name) for name in grid.header], *grid.rows)
        )
        lines += [r"\begin{table}", r"\centering", rf"\caption{{{latex_text(grid.caption)}}}"]
        columns = ("l" * grid.n_text_columns).ljust(len(grid.header), "r")
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header]
        lines += [r"\hline", *rows, r"\hline", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            header,
            *((inert(cell) if isinstance(cell, str) else cell for cell in row) for row in rows),
        ]
    )
    return text.getvalue()
