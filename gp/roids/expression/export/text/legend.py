"""What a formula's inputs are called, and the lines that explain them."""

import json
import keyword
from collections.abc import Callable

from roids.data.encoding import date_text, shown_label
from roids.expression.operators import NAMES
from roids.expression.prediction import used_inputs
from roids.expression.trees import NamedTree

_RESERVED = {*NAMES, "pi", "days", "effect"} - {"power"}  # A power is written with a sign.
_LABELS_A_LINE = 6


def safe_name(text: str) -> str:
    """In quotes, unless it can't be taken for a part of the formula."""
    is_plain = text.isidentifier() and not keyword.iskeyword(text) and text not in _RESERVED
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def left_side(model: NamedTree) -> str:
    """What the model's tree gives."""
    target, classes = model.encoding.target or "y", model.encoding.classes
    return f"log-odds({target} = {classes[1]})" if classes else target


def legend(model: NamedTree, name: Callable[[str], str] = str) -> list[str]:
    """With exact constants, so that the formula can be evaluated as it is shown."""
    encoding, lines = model.encoding, []
    for position in used_inputs(model):
        each = encoding.inputs[position]
        column, shown = encoding.columns[each.column], encoding.name(position, name)
        if each.form == "groups":
            pairs = zip(map(shown_label, column.labels), each.constants, strict=True)
            parts = [*(f"{_exact(value)} for {label}," for label, value in pairs), "else 0"]
            parts[0] = f"{shown} is {parts[0]}"
            starts = range(0, len(parts), _LABELS_A_LINE)
            lines += [" ".join(parts[start : start + _LABELS_A_LINE]) for start in starts]
        elif each.form != "gap":
            if column.kind == "date":
                lines.append(f"{shown} counts from {date_text(each.origin)}")
            if column.has_gaps:
                code = f" or {_exact(column.gap_code)}" if column.gap_code else ""
                lines.append(f"{shown} is {_exact(each.otherwise)} where it is missing{code}")
    return lines


def _exact(value: float) -> str:
    return repr(value).removesuffix(".0")
