"""A model as one Python expression, in its columns `x0`, `x1`, … and NumPy's names."""

import re

from roids.data.encoding import Encoding, date_text
from roids.expression.export.cell_styles import label_numbers
from roids.expression.export.infix import Dialect, expression
from roids.expression.trees import NamedTree

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def numpy_formula(model: NamedTree) -> str:
    text = expression(model.tree, Dialect(lambda position: _input(model.encoding, position)))
    return f"1/(1 + exp(-({text})))" if model.encoding.classes else text


def _input(encoding: Encoding, position: int) -> str:
    each = encoding.inputs[position]
    column, x = encoding.columns[each.column], f"x{each.column}"
    if each.form in ("label", "groups"):
        numbers = {at: number for number, at in label_numbers(column).items()}
        tests = ", ".join(
            _has_label(x, label, numbers.get(at)) for at, label in enumerate(column.labels)
        )
        return f"select([{tests}], {encoding.by_label(position)!r}, {each.otherwise!r})"
    if column.kind == "date":
        origin = f"datetime64('{date_text(each.origin)}')"
        x = f"((asarray({x}, 'datetime64[us]') - {origin})/timedelta64(1, 'D'))"
    elif column.kind == "boolean" or column.has_gaps:
        x = f"asarray({x}, 'float64')"
    if column.gap_code:
        x = f"where({x} == {column.gap_code!r}, nan, {x})"
    if each.form == "gap":
        return f"where(isnan({x}), 1.0, 0.0)"
    return f"nan_to_num({x}, nan={each.otherwise!r})" if column.has_gaps else x


def _has_label(x: str, label: str, number: float | None) -> str:
    """A label that reads as a number or a boolean may be given as one."""
    if _NUMBER.fullmatch(label) or label.title() in ("True", "False"):
        return f"({x} == {label!r}) | ({x} == {label.title()})"
    return f"{x} == {label!r}" if number is None else f"({x} == {label!r}) | ({x} == {number!r})"
