"""A model held against its table: beside a linear baseline, row by row."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from roids.data.baseline import baseline_predictions
from roids.data.split import Dataset, frozen_generator
from roids.errors import shortened
from roids.expression.export.text.legend import left_side, legend
from roids.expression.export.text.readable import form_text
from roids.expression.model import Model
from roids.expression.prediction import used_inputs
from roids.report.measures.band import Band, band_of, only_input
from roids.report.measures.constants import Constant, constants_of
from roids.report.measures.digits import enough_digits
from roids.report.measures.metrics import PartErrors, part_errors
from roids.report.verdict import on_rivals, verdict
from roids.search.cross_validation import HeldOut
from roids.search.fitting.noise import NoiseSetting
from roids.search.fitting.suspects import complete_rows, list_suspects, noise_in
from roids.search.forms.own import GROSS
from roids.search.history import finite_or_none

_MOST_POINTS, _LARGEST = 3000, 10
_LEAST_TEST_ROWS = 3


@dataclass(frozen=True)
class Point:
    """`row` is the file's own number, or else a position from 0. Only a suspect has a `score`."""

    row: int
    actual: float
    predicted: float | None
    is_test: bool
    score: float | None
    x: float | None  # The value of the formula's only input, if it has but one.


@dataclass(frozen=True)
class FormSummary:
    """`formula` has the constants' names. The user's own form has no `name`."""

    name: str | None
    formula: str
    rivals: list[str]


@dataclass(frozen=True)
class Assessment:
    """`suspects` and `largest` have the worst first. `others` is a sample of a large table."""

    verdict: str
    left_side: str
    legend: list[str]
    classes: tuple[str, str] | None
    errors: list[PartErrors]
    constants: list[Constant]
    suspects: list[Point]
    n_suspects: int
    largest: list[Point]
    others: list[Point]
    noise: str  # "absolute" or "relative".
    digits: int  # Enough to show the formula with.
    form: FormSummary | None
    band: Band | None


def assess(
    model: Model,
    data: Dataset,
    *,
    folds: HeldOut | PartErrors | None = None,
    noise: NoiseSetting = "auto",
) -> Assessment:
    """`folds` is the cross-validation of the search that chose this model, if there was one."""
    table = data.table
    predicted = model.of_inputs(table.X)
    is_complete = complete_rows(model, data)
    listed, n_suspects = list_suspects(predicted, table, is_complete, noise)
    form = model.form
    kind = form.noise if form else noise_in(predicted, table, noise).kind
    scores = {suspect.row: suspect.score for suspect in listed}
    left_out = [row for row, score in scores.items() if score > GROSS or not form or form.name]
    may_stray = not (form and form.name)
    both = predicted, baseline_predictions(data)
    parts = {"training": data.fitted, "test": data.test}
    errors = [
        part_errors(name, data, rows, both, scores, may_stray)
        for name, rows in parts.items()
        if len(rows)
    ]
    if isinstance(folds, HeldOut):
        folds = part_errors("cross-validation", data, folds.rows, folds[1:], scores, may_stray)
    if folds:
        errors.append(folds)
    n_tested = table.n_test or len(np.unique(data.conditions[data.test]))
    is_unseen = folds or n_tested >= _LEAST_TEST_ROWS
    judged = errors[-1] if is_unseen else errors[0]
    is_test = np.zeros(len(table.y), bool)
    is_test[data.test] = True
    along, digits = only_input(model), enough_digits(model, table)

    def points(rows: Iterable[int]) -> list[Point]:
        return [
            Point(
                int(row if table.file_rows is None else table.file_rows[row]),
                float(table.y[row]),
                finite_or_none(predicted[row]),
                bool(is_test[row]),
                scores.get(row),
                None if along is None else float(table.X[row, along]),
            )
            for row in rows
        ]

    residuals = np.where(is_complete, np.nan_to_num(np.abs(predicted - table.y), nan=np.inf), 0)
    sample = frozen_generator("points", 0).permutation(len(table.y))[:_MOST_POINTS]
    target = shortened(table.target or "y")
    is_baseline = form is not None and form.name == "straight line" and table.X.shape[1] == 1
    return Assessment(
        verdict=verdict(judged, target, bool(used_inputs(model)), table.y.mean(), is_baseline)
        + on_rivals(form),
        left_side=left_side(model),
        legend=legend(model, digits),
        classes=table.classes,
        errors=errors,
        constants=constants_of(
            model, data, [*left_out, *np.flatnonzero(~is_complete)], kind == "relative"
        ),
        suspects=points(scores),
        n_suspects=n_suspects,
        largest=points(np.argsort(-residuals, kind="stable")[:_LARGEST].tolist()),
        others=points(np.setdiff1d(sample, list(scores)).tolist()),
        noise=kind,
        digits=digits,
        form=FormSummary(form.name, form_text(model), list(form.rivals)) if form else None,
        band=band_of(model, data),
    )


def error_table(assessment: Assessment) -> list[list[str]]:
    """A header, and a row for each part, with the baseline's figures beside the formula's."""
    rival, names = "linear", {"r2": "R²", "rmse": "RMSE", "median": "typical error"}
    if assessment.classes:
        rival, names = "logistic", {"auc": "AUC", "log_loss": "log-loss"}
    rows = [["", "rows", *(each for name in names.values() for each in (name, rival))]]
    for part in assessment.errors:
        values = (getattr(each, name) for name in names for each in (part.model, part.linear))
        shown = ("-" if value is None else f"{value:.4g}" for value in values)
        rows.append([part.part, f"{part.n_rows:,}", *shown])
    return rows


def constant_texts(assessment: Assessment) -> list[str]:
    """Such as "0.005522 ± 0.000021", or "Km = 0.0641 ± 0.0083"."""
    return [
        (f"{each.name} = " if each.name else "")
        + f"{each.value:.5g} ± "
        + ("?" if each.standard_error is None else f"{each.standard_error:.2g}")
        for each in assessment.constants
    ]


def suspect_table(assessment: Assessment) -> list[list[str]]:
    classes = assessment.classes
    middle = ["label", f"P({classes[1]})"] if classes else ["actual", "predicted"]
    rows = [["row", *middle, "score"]]
    for each in assessment.suspects:
        actual = classes[int(each.actual)] if classes else figure(each.actual)
        rows.append([str(each.row), actual, figure(each.predicted), figure(each.score)])
    return rows


def figure(value: float | None) -> str:
    return "not finite" if value is None else f"{value:.5g}"
