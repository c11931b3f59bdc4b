"""A model for people to read: simplified, and with the columns' names."""

from collections.abc import Callable

from roids.data.encoding import Encoding
from roids.expression.algebra.signs import with_fewest_signs
from roids.expression.algebra.simplify import simplified
from roids.expression.export.infix import Dialect, expression
from roids.expression.export.text.latex_text import latex_text
from roids.expression.export.text.legend import legend, rounded, safe_name
from roids.expression.form import Form
from roids.expression.formula import Formula
from roids.expression.trees import NamedTree, Tree, has_link

_LATEX_CALLS = {"sqrt": r"\sqrt{{{}}}", "abs": r"\left|{}\right|"}


def as_shown(model: NamedTree) -> Tree:
    """A form's constants may be negative, where a composed formula's signs are tidy already."""
    return simplified(with_fewest_signs(model.tree) if model.form else model.tree)


def _plain_dialect(name: Callable[[int], str], digits: int | None) -> Dialect:
    return Dialect(
        name,
        lambda v: rounded(v, digits),
        language="text",
        square="{}^2",
        power="{}^{}",
        pi="pi",
        divides_constants=True,
    )


def formula_text(formula: Formula, encoding: Encoding) -> str:
    def name(at: int) -> str:
        return encoding.name(at, safe_name) if at >= 0 else formula.constants[-1 - at]

    return expression(formula.tree, _plain_dialect(name, None))


def form_text(model: NamedTree, form: Form) -> str:
    """With the names of its constants in place of their values."""
    names = tuple(each.name for each in form.constants)
    formula = Formula(Formula.of(model.tree, form.places)[0].tree, names)
    return form.text or formula_text(formula, model.encoding)


def plain_text(model: NamedTree, digits: int | None) -> str:
    dialect = _plain_dialect(lambda position: model.encoding.name(position, safe_name), digits)
    text = expression(as_shown(model), dialect)
    text = f"1/(1 + exp(-({text})))" if has_link(model) else text
    return "\n  ".join([text, *legend(model, digits, safe_name)])


def latex(model: NamedTree, digits: int | None) -> str:
    """For maths mode, with amsmath."""

    def name(column: int) -> str:
        text = model.encoding.name(column)
        return f"x_{{{column}}}" if text == f"x{column}" else rf"\text{{{latex_text(text)}}}"

    def number(value: float) -> str:
        mantissa, _, power = rounded(value, digits).partition("e")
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
        power="{{{}}}^{{{}}}",
        pi=r"\pi",
        fraction=r"\frac{{{}}}{{{}}}",
        divides_constants=True,
    )
    text = expression(as_shown(model), dialect)
    if has_link(model):
        text = rf"\frac{{1}}{{1 + \exp\left(-\left({text}\right)\right)}}"
    lines = "".join(rf" \\ &\text{{{latex_text(line)}}}" for line in legend(model, digits))
    return rf"\begin{{aligned}} &{text}{lines} \end{{aligned}}" if lines else text
