"""A formula applied to new rows, with all that a user should know of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from roids.data.encoding import Floats
from roids.data.files.messages import FileWarning, listed_names, listed_rows
from roids.data.linear import probability
from roids.data.new_rows import NewRows, range_warnings
from roids.data.table import Indices
from roids.errors import InvalidInputError
from roids.expression.operators import OPERATORS, VARIABLE
from roids.expression.trees import NamedTree, Tree

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Predicted:
    """`values` are the formula's own, so log-odds where there are `classes`."""

    values: Floats
    classes: tuple[str, str] | None
    numbers: Indices
    warnings: list[FileWarning]

    @property
    def y(self) -> Floats:
        return probability(self.values) if self.classes else self.values

    @property
    def labels(self) -> list[str | None] | None:
        if self.classes is None:
            return None
        return [None if np.isnan(v) else self.classes[v > 0] for v in self.values.tolist()]


def used_inputs(model: NamedTree) -> list[int]:
    ops, values = model.tree
    return sorted({int(position) for position in values[ops == VARIABLE]})


def used_columns(model: NamedTree) -> set[int]:
    return {model.encoding.inputs[position].column for position in used_inputs(model)}


def evaluated(tree: Tree, inputs: Floats) -> Floats:
    """A value for each row of (rows, inputs), which is not finite where the formula overflows."""
    values = np.empty(len(inputs))
    with np.errstate(all="ignore"):
        for start in range(0, len(inputs), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            values[block] = _of_columns(tree, np.ascontiguousarray(inputs[block].T))
    return values


def predicted(model: NamedTree, rows: NewRows, *, gaps: str) -> Predicted:
    """`gaps` is "refuse", "skip" or "fill": what a model of plain numbers does with a gap.

    Any other model fills it in.
    """
    encoding, used = model.encoding, used_columns(model)
    unexpected = [
        position
        for position in sorted(used)
        if (column := encoding.columns[position]).kind != "category"
        and not column.has_gaps
        and np.isnan(rows.values[:, position]).any()
    ]
    is_as_it_stands = encoding.is_plain and not unexpected
    values = evaluated(model.tree, rows.values if is_as_it_stands else encoding.apply(rows.values))
    warnings = rows.warnings + range_warnings(rows, encoding, used)
    has_gap = np.isnan(rows.values[:, unexpected]).any(axis=1)
    if (overflows := ~np.isfinite(values) & ~has_gap).any():
        detail = f"The formula has no finite value in {listed_rows(rows.numbers[overflows])}."
        warnings.append(FileWarning("not_finite", detail))
    if unexpected:
        names = listed_names([encoding.columns[position].name for position in unexpected])
        where = f"{listed_rows(rows.numbers[has_gap])}, with no value for {names}"
        knows_medians = encoding.inputs[0].span is not None
        if not encoding.is_plain or (gaps == "fill" and knows_medians):
            warnings.append(FileWarning("gaps_filled", f"The median stands in for {where}."))
        elif gaps == "skip":
            values[has_gap] = np.nan
            detail = f"There is no prediction for {where}. Fill in the cells to get one."
            warnings.append(FileWarning("missing_values", detail))
        else:
            raise InvalidInputError(
                "invalid_data", f"X has a gap in {where}. Fill it in, or drop the row."
            )
    return Predicted(values, encoding.classes, rows.numbers, warnings)


def _of_columns(tree: Tree, columns: Floats) -> Any:
    return tree.fold(
        lambda op, value: columns[int(value)] if op == VARIABLE else value,
        lambda op, operands: OPERATORS[op].numpy(*operands),
    )
