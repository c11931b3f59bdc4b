"""A tree as an expression that computes the same floats, operation for operation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from roids.expression.algebra.round_numbers import spelled
from roids.expression.notation import Notation
from roids.expression.operators import OPERATORS, VARIABLE
from roids.expression.trees import Tree

_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)


@dataclass(frozen=True)
class Dialect:
    """How a language spells things. The defaults are Python's, with NumPy's function names."""

    variable: Callable[[int], str] = "x{}".format
    number: Callable[[float], str] = repr
    call: Callable[[str, str], str] = "{}({})".format
    language: str = "python"  # Picks among the names that an operator gives its function.
    times: str = "*"
    brackets: str = "({})"
    square: str | None = "{}**2"  # None: call a function of that name.
    power: str | None = "{}**{}"  # None: call `pow`.
    pi: str | None = None  # If it is given, round constants are spelled: 2π, 1/3.
    fraction: str | None = None  # In place of a slash.
    # Python raises where a plain number is divided by zero, though the quotient may not matter.
    divides_constants: bool = False


class _Term(NamedTuple):
    text: str
    precedence: int
    varies: bool


def expression(tree: Tree, dialect: Dialect) -> str:
    printer = _Printer(dialect)
    return tree.fold(printer.leaf, lambda op, terms: OPERATORS[op].written(printer, *terms)).text


class _Printer(Notation[_Term]):
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def leaf(self, op: int, value: float) -> _Term:
        if op == VARIABLE:
            return _Term(self._dialect.variable(int(value)), _ATOM, True)
        if self._dialect.pi and (
            term := spelled(value, self, _Term(self._dialect.pi, _ATOM, False))
        ):
            return term
        text = self._dialect.number(value)
        return _Term(text, _PRODUCT if " " in text else _SIGNED if text[0] == "-" else _ATOM, False)

    def number(self, value: int) -> _Term:
        return _Term(str(value), _ATOM if value >= 0 else _SIGNED, False)

    def plus(self, first: _Term, last: _Term) -> _Term:
        return self._infix(first, " + ", last, _SUM)

    def minus(self, first: _Term, last: _Term) -> _Term:
        return self._infix(first, " - ", last, _SUM)

    def times(self, first: _Term, last: _Term) -> _Term:
        return self._infix(first, self._dialect.times, last, _PRODUCT)

    def over(self, first: _Term, last: _Term, *, may_be_zero: bool = True) -> _Term:
        if may_be_zero and not (first.varies or last.varies or self._dialect.divides_constants):
            return self.call("divide", first, last)
        if self._dialect.fraction is None:
            return self._infix(first, "/", last, _PRODUCT)
        return _Term(self._dialect.fraction.format(first.text, last.text), _POWER, True)

    def negated(self, operand: _Term) -> _Term:
        return _Term(f"-{self._within(operand, _POWER)}", _SIGNED, operand.varies)

    def squared(self, operand: _Term) -> _Term:
        if self._dialect.square is None:
            return self.call("square", operand)
        text = self._dialect.square.format(self._within(operand, _ATOM))
        return _Term(text, _POWER, operand.varies)

    def power(self, base: _Term, exponent: _Term) -> _Term:
        if self._dialect.power is None:
            return self.call("pow", base, exponent)
        is_raised = self._dialect.fraction is not None
        above = exponent.text if is_raised else self._within(exponent, _ATOM)
        text = self._dialect.power.format(self._within(base, _ATOM), above)
        return _Term(text, _POWER, base.varies or exponent.varies)

    def root(self, operand: _Term) -> _Term:
        return self.call("sqrt", operand)

    def magnitude(self, operand: _Term) -> _Term:
        return self.call("abs", operand, c="fabs", sympy="Abs")

    def call(self, name: str, *operands: _Term, **names: str) -> _Term:
        arguments = ", ".join(operand.text for operand in operands)
        text = self._dialect.call(names.get(self._dialect.language, name), arguments)
        return _Term(text, _ATOM, any(operand.varies for operand in operands))

    def _infix(self, first: _Term, symbol: str, last: _Term, precedence: int) -> _Term:
        # Floats don't associate, so the right operand keeps its brackets at equal precedence.
        least = _POWER if last.precedence == _SIGNED else precedence + 1
        text = self._within(first, precedence) + symbol + self._within(last, least)
        return _Term(text, precedence, first.varies or last.varies)

    def _within(self, term: _Term, precedence: int) -> str:
        return (
            term.text if term.precedence >= precedence else self._dialect.brackets.format(term.text)
        )
