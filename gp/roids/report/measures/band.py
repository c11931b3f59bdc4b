"""The bands of prediction intervals that the plots draw."""

from dataclasses import dataclass

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset, some_rows
from roids.expression.curves import LabelledCurve
from roids.expression.model import Model
from roids.expression.prediction import interval_ends
from roids.search.history import finite_or_none

LEVEL = 0.95
_N_POINTS, _MOST_ROWS = 300, 1000
_WIDE_RANGE = 200  # Positive numbers that differ by more than this factor get a logarithmic axis.


@dataclass(frozen=True)
class Band:
    """Along the formula's only `input`, or else along its predictions, for a typical row."""

    input: str | None
    label: str | None
    level: float
    x: list[float]
    predicted: list[float | None]
    lower: list[float | None]
    upper: list[float | None]
    is_log_x: bool
    is_log_y: bool


def input_of(model: Model, curve: LabelledCurve) -> int:
    inputs = enumerate(model.encoding.inputs)
    return next(at for at, each in inputs if (each.column, each.form) == (curve.column, "value"))


def bands_of(model: Model, data: Dataset, curves: list[LabelledCurve]) -> list[Band]:
    """None without intervals, and where probabilities have no input to be drawn along."""
    table, kept = data.table, model.uncertainty
    if kept is None or kept.degrees < 1 or (not curves and model.classes):
        return []
    is_log_y = (kept.knee or kept.noise == "sigma") and table.y.min() > 0 and _is_wide(table.y)
    if curves:
        position = input_of(model, curves[0])
        name, is_log_x = model.encoding.name(position), _is_wide(table.X[:, position])
        x = _spaced(table.X[:, position], is_log_x)
        every = (each.inputs(model, x + model.encoding.inputs[position].origin) for each in curves)
        lines = [
            (model.of_inputs(inputs), *interval_ends(model, inputs, LEVEL)) for inputs in every
        ]
    else:
        errors = kept.standard_errors(model.tree, table.X[some_rows(data.fitted, _MOST_ROWS)])
        errors *= kept.scale.slopes(model.of_inputs(table.X[some_rows(data.fitted, _MOST_ROWS)]))
        name, is_log_x, x = None, is_log_y, _spaced(table.y, is_log_y)
        lines = [(x, *kept.ends(x, np.median(np.nan_to_num(errors)) / kept.scale.slopes(x), LEVEL))]
    is_log_y = bool(is_log_y and all((lower > 0).all() for _, lower, _ in lines))
    logs = bool(is_log_x and (is_log_y or curves)), is_log_y
    return [
        Band(name, label, LEVEL, x.tolist(), _listed(y), _listed(low), _listed(high), *logs)
        for label, (y, low, high) in zip([e.label for e in curves] or [None], lines, strict=True)
    ]


def _listed(values: Floats) -> list[float | None]:
    return list(map(finite_or_none, values))


def _is_wide(values: Floats) -> bool:
    """Even steps from near 0 are not, since half of them lie in the upper half of the range."""
    if values.min() < 0 or not values.any():
        return False
    low, middle, high = np.quantile(values[values > 0], [0, 0.5, 1])
    return bool(high / (_WIDE_RANGE if values.all() else 30) > low and high / 5 > middle)


def _spaced(values: Floats, is_log: bool) -> Floats:
    """On a logarithmic axis, a dose of 0 is joined to the others by a straight stretch."""
    if not is_log:
        return np.linspace(values.min(), values.max(), _N_POINTS)
    least = values[values > 0].min()
    near_zero = np.linspace(0, least, 0 if values.all() else 20, endpoint=False)
    return np.concatenate([near_zero, np.geomspace(least, values.max(), _N_POINTS)])
