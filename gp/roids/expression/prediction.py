"""A formula applied to new rows, with all that a user should know of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from roids.data.encoding import Floats
from roids.data.files.limits import DEFAULT_LIMITS, FileLimits
from roids.data.files.messages import FileWarning, listed_names, listed_rows
from roids.data.linear import log_odds, probability
from roids.data.new_rows import NewRows, range_warnings, rows_in_file, rows_in_memory
from roids.data.table import Indices
from roids.data.weights import given_weights
from roids.errors import InvalidInputError
from roids.expression.trees import NamedTree, Tree, has_link
from roids.expression.uncertainty import Uncertainty, usable

_ROWS_AT_ONCE = 8192


class FittedTree(NamedTree, Protocol):
    @property
    def uncertainty(self) -> Uncertainty | None: ...


@dataclass(frozen=True)
class Predicted:
    """`values` are log-odds where there are `classes`."""

    values: Floats
    classes: tuple[str, str] | None
    numbers: Indices
    warnings: list[FileWarning]
    ends: tuple[Floats, Floats] | None  # The lower and the upper ones of `y`, if asked for.
    cells: Callable[[], dict[str, list[str | None]]]  # A file's own, by column.

    @property
    def y(self) -> Floats:
        return probability(self.values) if self.classes else self.values

    @property
    def labels(self) -> list[str | None] | None:
        if self.classes is None:
            return None
        return [None if np.isnan(v) else self.classes[v > 0] for v in self.values.tolist()]


def used_columns(model: NamedTree) -> set[int]:
    return {model.encoding.inputs[position].column for position in model.tree.inputs}


def evaluated(tree: Tree, inputs: Floats) -> Floats:
    """A value for each row of (rows, inputs), which is not finite where the formula overflows."""
    values = np.empty(len(inputs))
    for start in range(0, len(inputs), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        values[block] = tree.evaluate(np.ascontiguousarray(inputs[block].T))
    return values


def interval_ends(
    model: FittedTree, inputs: Floats, level: float, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """The lower and the upper ones, for (rows, inputs). Raises InvalidInputError.

    With infinite `weights` there is no noise, and they are the ends of the curve itself.
    """
    uncertainty, values = usable(model.uncertainty, level), evaluated(model.tree, inputs)
    errors = uncertainty.standard_errors(model.tree, inputs)
    lower, upper = uncertainty.ends(values, errors, level, weights)
    return (probability(lower), probability(upper)) if has_link(model) else (lower, upper)


def predict_rows(
    model: FittedTree,
    X: object,
    names: Sequence[str] | None = None,
    interval: float | None = None,
    *,
    fills_gaps: bool = False,
    weights: object = None,
) -> Predicted:
    """Of a DataFrame, an array or a list of rows. Raises InvalidInputError, also for a new gap.

    An estimator `fills_gaps`, since one fold of a cross-validation may hold all of a column's gaps.
    """
    own = model.uncertainty.weights if model.uncertainty and interval else None
    rows = rows_in_memory(X, model.encoding, used_columns(model), names, own)
    if weights is not None:
        if interval and not own:
            raise InvalidInputError(
                "invalid_weights", "The model was fitted without weights. Leave them out."
            )
        given = given_weights(weights, own.kind if own else "weights", len(rows.values), "weights")
        rows = replace(rows, weights=given)
    knows_medians = any(each.span or each.form != "value" for each in model.encoding.inputs)
    return _predicted(model, rows, "fill" if fills_gaps and knows_medians else "refuse", interval)


def predict_file(
    model: FittedTree,
    content: bytes,
    encoding: str | None = None,
    sheet: str | None = None,
    limits: FileLimits = DEFAULT_LIMITS,
    interval: float | None = None,
) -> Predicted:
    """`numbers` are the file's rows. One with a new gap has NaN. Raises InvalidInputError."""
    own = model.uncertainty.weights if model.uncertainty and interval else None
    rows = rows_in_file(content, model.encoding, used_columns(model), encoding, sheet, limits, own)
    return _predicted(model, rows, "skip", interval)


def _predicted(
    model: FittedTree, rows: NewRows, new_gaps: str, interval: float | None
) -> Predicted:
    """A gap is *new* in a column that had none in the fit, so the model has no value for it."""
    encoding, used = model.encoding, used_columns(model)
    unexpected = [
        at for at in sorted(used) if not encoding.columns[at].has_gaps and rows.is_gap[:, at].any()
    ]
    inputs = rows.values if encoding.is_plain and not unexpected else encoding.apply(rows.values)
    values = evaluated(model.tree, inputs)
    ends = None if interval is None else interval_ends(model, inputs, interval, rows.weights)
    warnings = rows.warnings + range_warnings(rows, encoding, used)
    has_gap = rows.is_gap[:, unexpected].any(axis=1)
    is_filled = rows.is_gap[:, sorted(used)].any(axis=1) & ~has_gap
    if ends and model.uncertainty and model.uncertainty.skips_gaps and is_filled.any():
        ends[0][is_filled] = ends[1][is_filled] = np.nan
        detail = f"There is no interval for {listed_rows(rows.numbers[is_filled])}, with a gap."
        warnings.append(FileWarning("missing_values", detail))
    if (overflows := ~np.isfinite(values) & ~has_gap).any():
        detail = f"The formula has no finite value in {listed_rows(rows.numbers[overflows])}."
        warnings.append(FileWarning("not_finite", detail))
    if unexpected:
        names = listed_names([encoding.columns[position].name for position in unexpected])
        where = f"{listed_rows(rows.numbers[has_gap])}, with no value for {names}"
        if new_gaps == "refuse":
            raise InvalidInputError(
                "invalid_data", f"X has a gap in {where}. Fill it in, or drop the row."
            )
        if new_gaps == "fill":
            warnings.append(FileWarning("gaps_filled", f"The median stands in for {where}."))
        else:
            for each in (values, *(ends or ())):
                each[has_gap] = np.nan
            detail = f"There is no prediction for {where}. Fill in the cells to get one."
            warnings.append(FileWarning("missing_values", detail))
    values = log_odds(values) if encoding.classes and not has_link(model) else values
    return Predicted(values, encoding.classes, rows.numbers, warnings, ends, rows.cells)
