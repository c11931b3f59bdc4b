"""A model typeset for a page, with the columns' names."""

import html
from functools import partial
from typing import NamedTuple

from roids.expression import trees
from roids.expression.model import Model
from roids.expression.simplify import simplified

_SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(5)
_MINUS = "<mo>−</mo>"


class _Piece(NamedTuple):
    """`terms` are those of a sum, each with its sign. Anything else has one."""

    terms: list[str]
    precedence: int

    def within(self, precedence: int = _SUM) -> str:
        row = f"<mrow>{''.join(self.terms)}</mrow>"
        return row if self.precedence >= precedence else _fenced(row)


def mathml(model: Model, digits: int) -> str:
    """One element for each term of the outermost sum, since browsers break no line inside one."""
    whole = simplified(model.tree).fold(partial(_leaf, model.feature_names, digits), _operation)
    return " ".join(f'<math displaystyle="true"><mrow></mrow>{term}</math>' for term in whole.terms)


def _leaf(names: tuple[str, ...], digits: int, op: int, value: float) -> _Piece:
    if op == trees.VARIABLE:
        return _Piece([f"<mtext>{html.escape(names[int(value)])}</mtext>"], _ATOM)
    mantissa, _, power = f"{abs(value):.{digits}g}".partition("e")
    text, precedence = f"<mn>{mantissa}</mn>", _ATOM
    if power:
        exponent = str(int(power)).replace("-", "−")
        text, precedence = f"{text}<mo>×</mo><msup><mn>10</mn><mn>{exponent}</mn></msup>", _PRODUCT
    return _negated(_Piece([text], precedence)) if value < 0 else _Piece([text], precedence)


def _operation(op: int, operands: list[_Piece]) -> _Piece:
    first, last = operands[0], operands[-1]
    match op:
        case trees.ADD | trees.SUBTRACT:
            sign = "<mo>+</mo>" if op == trees.ADD else _MINUS
            return _Piece([*first.terms, sign + last.within(_PRODUCT)], _SUM)
        case trees.MULTIPLY:
            text = f"{first.within(_SIGNED)}<mo>·</mo>{last.within(_PRODUCT)}"
            return _Piece([text], _SIGNED if first.precedence == _SIGNED else _PRODUCT)
        case trees.NEGATE:
            return _negated(first)
        case trees.SQUARE:
            return _Piece([_squared(first)], _POWER)
        case trees.DIVIDE:
            return _Piece([f"<mfrac>{first.within()}{last.within()}</mfrac>"], _POWER)
        case trees.QUOTIENT:
            root = f"<msqrt><mn>1</mn><mo>+</mo>{_squared(last)}</msqrt>"
            return _Piece([f"<mfrac>{first.within()}{root}</mfrac>"], _POWER)
    return _function(op, first.within())


def _function(op: int, argument: str) -> _Piece:
    magnitude = _fenced(argument, "||")
    if op == trees.ABS:
        return _Piece([magnitude], _ATOM)
    if op == trees.SQRT:
        return _Piece([f"<msqrt>{magnitude}</msqrt>"], _POWER)
    inside = magnitude if op == trees.LOG else _fenced(argument)
    return _Piece([f"<mi>{trees.NAMES[op]}</mi>{inside}"], _POWER)


def _negated(piece: _Piece) -> _Piece:
    return _Piece([f"<mrow>{_MINUS}{piece.within(_PRODUCT)}</mrow>"], _SIGNED)


def _squared(piece: _Piece) -> str:
    return f"<msup>{piece.within(_ATOM)}<mn>2</mn></msup>"


def _fenced(row: str, signs: str = "()") -> str:
    """Browsers would stretch brackets at every level, even around a single line."""
    mo = "<mo>" if "<mfrac>" in row else '<mo stretchy="false">'
    return f"<mrow>{mo}{signs[0]}</mo>{row}{mo}{signs[1]}</mo></mrow>"
