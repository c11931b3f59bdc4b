"""A model held against its table: beside a linear baseline, row by row."""

import math
from dataclasses import dataclass

import numpy as np

from roids.data.baseline import baseline_predictions
from roids.data.split import Dataset, frozen_generator
from roids.expression.algebra.simplify import simplified
from roids.expression.curves import curves_of
from roids.expression.export.text.legend import left_side, legend
from roids.expression.export.text.readable import form_text
from roids.expression.model import Model
from roids.report.cautions import cautions, noise_text
from roids.report.measures.band import Band, bands_of, input_of
from roids.report.measures.constants import Constant, constants_of, differences_of
from roids.report.measures.digits import enough_digits
from roids.report.measures.metrics import PartErrors, part_errors
from roids.report.verdict import verdict
from roids.search.cross_validation import HeldOut
from roids.search.fitting.fit import Fit
from roids.search.fitting.noise import NoiseSetting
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
    label: str | None  # That of its curve.
    residual: float | None  # In standard deviations of its noise.
    error: float | None  # Its known σ.


@dataclass(frozen=True)
class RankedForm:
    """`odds` are those against it, beside the chosen form."""

    name: str
    formula: str
    odds: float
    constants: list[Constant]


@dataclass(frozen=True)
class FormSummary:
    """`formula` has the constants' names. The user's own form has no `name`."""

    name: str | None
    formula: str
    rivals: list[str]
    ranking: list[RankedForm]


@dataclass(frozen=True)
class Assessment:
    """`suspects` and `largest` have the worst first. `others` is a sample of a large table."""

    verdict: str
    left_side: str
    legend: list[str]
    classes: tuple[str, str] | None
    errors: list[PartErrors]
    constants: list[Constant]
    differences: list[Constant]
    suspects: list[Point]
    n_suspects: int
    largest: list[Point]
    others: list[Point]
    noise: str
    noise_text: str
    is_weighted: bool
    digits: int  # Enough to show the formula with.
    form: FormSummary | None
    band: Band | None  # If there is just one.
    bands: list[Band]


def assess(
    model: Model,
    data: Dataset,
    *,
    folds: HeldOut | PartErrors | None = None,
    noise: NoiseSetting = "auto",
) -> Assessment:
    """`folds` is the cross-validation of the search that chose this model, if there was one."""
    table, form, predicted = data.table, model.form, model.of_inputs(data.table.X)
    fit = Fit(model.tree if form else simplified(model.tree), form, data, noise)
    scores = {row: float(fit.scores[row]) for row in fit.suspects.tolist()}
    may_stray = not form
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
    curves, digits, constants = curves_of(model), enough_digits(model, table), constants_of(fit)
    along, bands = input_of(model, curves[0]) if curves else None, bands_of(model, data, curves)
    sigmas = data.source.row_weights**-0.5 if table.weighting == "sigma" else None

    def point(row: int) -> Point:
        columns, cells = data.source.described_columns(), data.source.X[row]
        labels = (
            columns[at].labels[int(cells[at])]
            for at in (curves[0].codes if curves else ())
            if cells[at] >= 0
        )
        is_complete = fit.is_complete[row]
        return Point(
            int(row if table.file_rows is None else table.file_rows[row]),
            float(table.y[row]),
            finite_or_none(predicted[row]),
            bool(is_test[row]),
            scores.get(row),
            float(table.X[row, along]) if along is not None and is_complete else None,
            ", ".join(labels) or None,
            finite_or_none(fit.standardised[row])
            if is_complete and row < len(fit.scores)
            else None,
            None if sigmas is None else float(sigmas[row]),
        )

    residuals = np.where(fit.is_complete, np.nan_to_num(np.abs(predicted - table.y), nan=np.inf), 0)
    sample = frozen_generator("points", 0).permutation(len(table.y))[:_MOST_POINTS]
    ranking = [
        RankedForm(
            e.name,
            e.formula,
            math.exp(e.lag),
            [Constant(v, error, n) for n, v, error in e.constants],
        )
        for e in (form.ranking if form else ())
    ]
    return Assessment(
        verdict=" ".join([verdict(judged, table, model), *cautions(fit)]),
        left_side=left_side(model),
        legend=legend(model, digits),
        classes=table.classes,
        errors=errors,
        constants=constants,
        differences=differences_of(fit, constants),
        suspects=list(map(point, scores)),
        n_suspects=int(np.count_nonzero(fit.scores > 1)),
        largest=list(map(point, np.argsort(-residuals, kind="stable")[:_LARGEST].tolist())),
        others=list(map(point, np.setdiff1d(sample, list(scores)).tolist())),
        noise=fit.noise.kind,
        noise_text="" if table.classes else noise_text(fit),
        is_weighted=table.weights is not None,
        digits=digits,
        form=FormSummary(form.name, form_text(model, form), list(form.rivals), ranking)
        if form
        else None,
        band=bands[0] if len(bands) == 1 else None,
        bands=bands,
    )


def error_table(assessment: Assessment) -> list[list[str]]:
    """A header, and a row for each part, with the baseline's figures beside the formula's."""
    rival, names = "linear", {"r2": "R²", "rmse": "RMSE", "median": "typical error"}
    if assessment.classes:
        rival, names = "logistic", {"auc": "AUC", "log_loss": "log-loss"}
    rows = [
        [
            "weighted" * assessment.is_weighted,
            "rows",
            *(each for name in names.values() for each in (name, rival)),
        ]
    ]
    for part in assessment.errors:
        values = (getattr(each, name) for name in names for each in (part.model, part.linear))
        shown = ("-" if value is None else f"{value:.4g}" for value in values)
        rows.append([part.part, f"{part.n_rows:,}", *shown])
    return rows


def constant_table(assessment: Assessment) -> list[list[str]]:
    """A header, and a row for each constant and each difference between labels."""
    rows = [["constant", "95% interval", "meaning"]]
    for each in *assessment.constants, *assessment.differences:
        ends = "" if each.lower is None else f"{each.shown(each.lower)} to {each.shown(each.upper)}"
        rows.append([str(each), ends, each.meaning or ""])
    return rows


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
