"""A model for people to read: simplified, and with the columns' names."""

import json
import keyword
import re

from roids.expression.infix import Dialect, expression
from roids.expression.operators import NAMES
from roids.expression.simplify import simplified
from roids.expression.trees import NamedTree

_LATEX_SIGNS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_LATEX_CALLS = {"sqrt": r"\sqrt{{{}}}", "abs": r"\left|{}\right|"}


def plain_text(model: NamedTree, digits: int | None) -> str:
    def name(column: int) -> str:
        text = model.feature_names[column]
        is_plain = text.isidentifier() and not keyword.iskeyword(text) and text not in NAMES
        return text if is_plain else json.dumps(text, ensure_ascii=False)

    dialect = Dialect(
        name, lambda v: _number(v, digits), language="text", square="{}^2", divides_constants=True
    )
    return expression(simplified(model.tree), dialect)


def latex(model: NamedTree, digits: int | None) -> str:
    """For maths mode, with amsmath."""

    def name(column: int) -> str:
        text = model.feature_names[column]
        return f"x_{{{column}}}" if text == f"x{column}" else rf"\text{{{latex_text(text)}}}"

    def number(value: float) -> str:
        mantissa, _, power = _number(value, digits).partition("e")
        return rf"{mantissa} \cdot 10^{{{int(power)}}}" if power else mantissa

    def call(function: str, argument: str) -> str:
        return _LATEX_CALLS.get(function, rf"\{function}\left({{}}\right)").format(argument)

    dialect = Dialect(
        name,
        number,
        call,
        language="latex",
        times=r" \cdot ",
        brackets=r"\left({}\right)",
        square="{{{}}}^{{2}}",
        fraction=r"\frac{{{}}}{{{}}}",
        divides_constants=True,
    )
    return expression(simplified(model.tree), dialect)


def latex_text(text: str) -> str:
    """`text` on one line, with no sign that LaTeX would act on."""

    def escape(found: re.Match[str]) -> str:
        sign = found[0]
        if sign == "γ":
            return r"$\gamma$"
        return rf"\{_LATEX_SIGNS[sign]}{{}}" if sign in _LATEX_SIGNS else rf"\{sign}"

    return re.sub(r"[\\~^<>|&%$#_{}γ]", escape, " ".join(text.split()))


def _number(value: float, digits: int | None) -> str:
    return repr(float(f"{value:.{digits}g}") if digits else value).removesuffix(".0")
