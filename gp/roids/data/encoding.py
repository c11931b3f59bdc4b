"""From a table's columns to a formula's *inputs*, which are finite numbers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from roids.data.columns import Column

Floats = NDArray[np.float64]

MOST_INDICATED = 40  # The most labels of a category that the user's own form can tell apart.


@dataclass(frozen=True)
class Input:
    """One variable of a formula, made from the column at the position `column`.

    | form | value |
    |---|---|
    | value | the column's own, less `origin` |
    | gap | 1 where the column has no value, else 0 |
    | label | 1 for the label at the position `label`, else 0 |
    | groups | the one of `constants` at the label's position |

    `otherwise` stands in for a gap and for an unknown label. `span` is the lowest and the highest
    value of a number or a date among the rows that were fitted.
    """

    column: int
    form: Literal["value", "gap", "label", "groups"] = "value"
    otherwise: float = 0.0
    origin: float = 0.0
    span: tuple[float, float] | None = None
    label: int = 0
    constants: tuple[float, ...] = ()

    def of(self, values: Floats) -> Floats:
        is_gap = np.isnan(values)
        if self.form == "gap":
            return is_gap.astype(np.float64)
        if self.form == "groups":
            known = np.array(self.constants)[np.where(is_gap, 0, values).astype(np.intp)]
        else:
            known = values - self.origin if self.form == "value" else values == self.label
        return np.where(is_gap, self.otherwise, known)


@dataclass(frozen=True)
class Encoding:
    """`classes` has the labels for no and yes, where the target is such."""

    columns: tuple[Column, ...]
    inputs: tuple[Input, ...]
    target: str | None = None
    classes: tuple[str, str] | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the inputs are just the columns."""
        return all(column.is_plain for column in self.columns)

    def apply(self, values: Floats) -> Floats:
        """(rows, inputs), from (rows, columns)."""
        inputs = np.empty((len(values), len(self.inputs)))
        for position, each in enumerate(self.inputs):
            inputs[:, position] = each.of(values[:, each.column])
        return inputs

    def by_label(self, position: int) -> list[float]:
        """The value that an input made of a category has for each of its labels."""
        each = self.inputs[position]
        return each.of(np.arange(float(len(self.columns[each.column].labels)))).tolist()  # type: ignore[no-any-return]

    def name(self, position: int, quoted: Callable[[str], str] | None = None) -> str:
        """An input's name for people, or with its texts `quoted` as a program would read them."""
        each = self.inputs[position]
        column = self.columns[each.column]
        name = (quoted or str)(column.name)
        if each.form == "label":
            return f"[{name} = {shown_label(column.labels[each.label], quoted)}]"
        if each.form == "value":
            return f"days({name})" if column.kind == "date" else name
        return f"[{name} is missing]" if each.form == "gap" else f"effect({name})"


def shown_label(label: str, quoted: Callable[[str], str] | None) -> str:
    """In quotes, if it could be taken for a part of the formula."""
    if re.fullmatch(r"[\w.]+( [\w.]+)*", label):
        return label
    return quoted(label) if quoted else f"“{label}”"


def plain_encoding(names: tuple[str, ...]) -> Encoding:
    return Encoding(tuple(map(Column, names)), tuple(map(Input, range(len(names)))))


def date_text(days: float) -> str:
    """The day, as in 2024-03-14."""
    return str(np.datetime64(int(np.floor(days)), "D"))
