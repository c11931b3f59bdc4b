"""What a formula's inputs are called, and the lines that explain them."""

import json
import keyword
from collections.abc import Callable

from roids.data.encoding import Input, date_text, shown_label
from roids.expression.operators import NAMES
from roids.expression.trees import NamedTree, has_link

_RESERVED = {*NAMES, "pi", "days", "effect"} - {"power"}  # A power is written with a sign.
_LABELS_A_LINE = 6


def safe_name(text: str) -> str:
    """In quotes, unless it can't be taken for a part of the formula."""
    is_plain = text.isidentifier() and not keyword.iskeyword(text) and text not in _RESERVED
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def left_side(model: NamedTree) -> str:
    """What the model's tree gives."""
    target, classes = model.encoding.target or "y", model.encoding.classes
    name = "log-odds" if has_link(model) else "P"
    return f"{name}({target} = {classes[1]})" if classes else target


def legend(
    model: NamedTree, digits: int | None, quoted: Callable[[str], str] | None = None
) -> list[str]:
    """Without `digits`, the formula can be evaluated exactly as it is shown."""
    encoding, lines = model.encoding, []
    for position in model.tree.inputs:
        each = encoding.inputs[position]
        column, shown = encoding.columns[each.column], encoding.name(position, quoted)
        if each.form == "groups":
            parts = [
                f"{rounded(value, digits)} for {shown_label(label, quoted)},"
                for label, value in zip(column.labels, each.constants, strict=True)
            ] + ["else 0"]
            parts[0] = f"{shown} is {parts[0]}"
            starts = range(0, len(parts), _LABELS_A_LINE)
            lines += [" ".join(parts[start : start + _LABELS_A_LINE]) for start in starts]
        elif each.form != "gap":
            if column.kind == "date":
                lines.append(f"{shown} counts from {date_text(each.origin)}")
            if column.has_gaps:
                code = f" or {rounded(column.gap_code, None)}" if column.gap_code else ""
                value = rounded(each.otherwise, digits and _digits_within(each, digits))
                lines.append(f"{shown} is {value} where it is missing{code}")
    return lines


def rounded(value: float, digits: int | None) -> str:
    return repr(float(f"{value:.{digits}g}") if digits else value).removesuffix(".0")


def _digits_within(each: Input, digits: int) -> int:
    """More for a column whose range is narrow beside its values, such as Unix times."""
    low, high = each.span or (0, 1)
    return digits + max(len(f"{abs(each.otherwise) / (high - low or 1):.0f}") - 1, 0)
