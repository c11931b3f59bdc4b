"""A tree as an expression that computes the same floats, operation for operation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from roids.expression import trees
from roids.expression.trees import NAMES, VARIABLE, Tree

_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)


@dataclass(frozen=True)
class Dialect:
    """How a language spells things. The defaults are Python's, with NumPy's function names."""

    variable: Callable[[int], str] = "x{}".format
    number: Callable[[float], str] = repr
    call: Callable[[str, str], str] = "{}({})".format
    renamed: Mapping[str, str] = field(default_factory=dict)
    times: str = "*"
    brackets: str = "({})"
    square: str | None = "{}**2"  # None: call a function of that name.
    fraction: str | None = None  # In place of a slash.
    # Python raises where a plain number is divided by zero, though the quotient may not matter.
    divides_constants: bool = False


class _Term(NamedTuple):
    text: str
    precedence: int
    varies: bool


def expression(tree: Tree, dialect: Dialect) -> str:
    printer = _Printer(dialect)
    return tree.fold(printer.leaf, printer.operation).text


class _Printer:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def leaf(self, op: int, value: float) -> _Term:
        if op == VARIABLE:
            return _Term(self._dialect.variable(int(value)), _ATOM, True)
        text = self._dialect.number(value)
        return _Term(text, _PRODUCT if " " in text else _SIGNED if text[0] == "-" else _ATOM, False)

    def operation(self, op: int, operands: list[_Term]) -> _Term:
        first, last = operands[0], operands[-1]
        match op:
            case trees.ADD | trees.SUBTRACT:
                return self._infix(first, " + " if op == trees.ADD else " - ", last, _SUM)
            case trees.MULTIPLY:
                return self._infix(first, self._dialect.times, last, _PRODUCT)
            case trees.DIVIDE if not (
                last.varies or first.varies or self._dialect.divides_constants
            ):
                return self._call("divide", first._replace(text=f"{first.text}, {last.text}"))
            case trees.DIVIDE:
                return self._over(first, last)
            case trees.QUOTIENT:
                radicand = self._infix(_Term("1", _ATOM, False), " + ", self._square(last), _SUM)
                return self._over(first, self._call("sqrt", radicand))
            case trees.SQUARE:
                return self._square(first)
            case trees.NEGATE:
                return _Term(f"-{self._within(first, _POWER)}", _SIGNED, first.varies)
            case trees.LOG | trees.SQRT:
                return self._call(NAMES[op], self._call("abs", first))
            case _:
                return self._call(NAMES[op], first)

    def _infix(self, first: _Term, symbol: str, last: _Term, precedence: int) -> _Term:
        # Floats don't associate, so the right operand keeps its brackets at equal precedence.
        least = _POWER if last.precedence == _SIGNED else precedence + 1
        text = self._within(first, precedence) + symbol + self._within(last, least)
        return _Term(text, precedence, first.varies or last.varies)

    def _over(self, first: _Term, last: _Term) -> _Term:
        if self._dialect.fraction is None:
            return self._infix(first, "/", last, _PRODUCT)
        return _Term(self._dialect.fraction.format(first.text, last.text), _POWER, True)

    def _square(self, term: _Term) -> _Term:
        if self._dialect.square is None:
            return self._call("square", term)
        return _Term(self._dialect.square.format(self._within(term, _ATOM)), _POWER, term.varies)

    def _call(self, name: str, term: _Term) -> _Term:
        name = self._dialect.renamed.get(name, name)
        return _Term(self._dialect.call(name, term.text), _ATOM, term.varies)

    def _within(self, term: _Term, precedence: int) -> str:
        return (
            term.text if term.precedence >= precedence else self._dialect.brackets.format(term.text)
        )
