"""A model as one Python expression, in its columns `x0`, `x1`, … and NumPy's names."""

import math

from roids.data.columns import Column, label_key
from roids.data.encoding import Encoding, date_text
from roids.expression.export.infix import Dialect, expression
from roids.expression.trees import NamedTree, has_link

_GAPS = ("", "NA", "nan", "<NA>")


def numpy_formula(model: NamedTree) -> str:
    text = expression(model.tree, Dialect(lambda position: _input(model.encoding, position)))
    return f"1/(1 + exp(-({text})))" if has_link(model) else text


def _input(encoding: Encoding, position: int) -> str:
    each = encoding.inputs[position]
    column, x = encoding.columns[each.column], f"x{each.column}"
    if each.form in ("label", "groups"):
        return _lookup(x, column, encoding.by_label(position), each.otherwise)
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


def _lookup(x: str, column: Column, values: list[float], otherwise: float) -> str:
    """A label may come in any case and spacing, or as a number. NaN where `predict` refuses."""
    by_text = dict.fromkeys(() if column.has_gaps else _GAPS, math.nan)
    for number, at in column.label_numbers().items():
        spellings = repr(number), repr(number).removesuffix(".0")
        by_text |= dict.fromkeys(spellings, math.nan if at is None else values[at])
    by_text |= zip(column.labels, values, strict=True)
    text = "'' if cell is None else ' '.join(f'{cell}'.split())"
    if not column.case_matters:
        keys = str.lower, label_key
        by_text = {key(label): value for label, value in by_text.items() for key in keys}
        text += ".lower()"
    return f"vectorize(lambda cell, known={by_text!r}: known.get({text}, {otherwise!r}), 'd')({x})"
