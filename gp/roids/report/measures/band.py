"""The band of prediction intervals that the plots draw."""

from dataclasses import dataclass

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset
from roids.expression.model import Model
from roids.expression.prediction import interval_ends, used_inputs
from roids.search.fitting.rows import some_rows
from roids.search.history import finite_or_none

LEVEL = 0.95
_N_POINTS, _MOST_ROWS = 300, 1000
_WIDE_RANGE = 200  # Positive numbers that differ by more than this factor get a logarithmic axis.


@dataclass(frozen=True)
class Band:
    """Along the formula's only `input`, or else along its predictions, for a typical row."""

    input: str | None
    level: float
    x: list[float]
    predicted: list[float | None]
    lower: list[float | None]
    upper: list[float | None]
    is_log_x: bool
    is_log_y: bool


def only_input(model: Model) -> int | None:
    """The position of the one number or date that the formula, or else the table, has."""
    inputs = model.encoding.inputs
    used = used_inputs(model) or range(len(inputs))
    return used[0] if len(used) == 1 and inputs[used[0]].form == "value" else None


def band_of(model: Model, data: Dataset) -> Band | None:
    """None without intervals, and where probabilities have no input to be drawn along."""
    table, kept, position = data.table, model.uncertainty, only_input(model)
    if kept is None or kept.degrees < 1 or (position is None and model.classes):
        return None
    is_log_y = kept.knee is not None and _is_wide(table.y)
    if position is None:
        inputs = table.X[some_rows(data.fitted, _MOST_ROWS, 0)]
        values = model.of_inputs(inputs)
        doubt = np.median(np.nan_to_num(kept.doubts(model.tree, inputs, values)))
        is_log_x, name = is_log_y, None
        x = predicted = _spaced(table.y, is_log_x)
        ends = kept.ends(x, np.full(len(x), doubt), LEVEL)
    else:
        is_log_x, name = _is_wide(table.X[:, position]), model.encoding.name(position)
        x = _spaced(table.X[:, position], is_log_x)
        inputs = np.broadcast_to(x[:, None], (len(x), table.X.shape[1]))
        predicted, ends = model.of_inputs(inputs), interval_ends(model, inputs, LEVEL)
    middle, lower, upper = (list(map(finite_or_none, each)) for each in (predicted, *ends))
    is_log_y = is_log_y and bool((ends[0] > 0).all())
    is_log_x = is_log_x and (is_log_y or name is not None)
    return Band(name, LEVEL, x.tolist(), middle, lower, upper, is_log_x, is_log_y)


def _is_wide(values: Floats) -> bool:
    """Even steps from near 0 are not, since half of them lie in the upper half of the range."""
    low, middle, high = np.quantile(values, [0, 0.5, 1])
    return bool(low > 0 and high / _WIDE_RANGE > low and high / 5 > middle)


def _spaced(values: Floats, is_log: bool) -> Floats:
    return (np.geomspace if is_log else np.linspace)(values.min(), values.max(), _N_POINTS)
