"""A model typeset for a page, with the columns' names."""

import html
from functools import partial
from typing import NamedTuple

from roids.expression.algebra.round_numbers import spelled
from roids.expression.export.text.readable import as_shown
from roids.expression.notation import Notation
from roids.expression.operators import OPERATORS, VARIABLE
from roids.expression.trees import NamedTree

_SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(5)
_MINUS = "<mo>−</mo>"


class _Piece(NamedTuple):
    """`terms` are those of a sum, each with its sign. Anything else has one."""

    terms: list[str]
    precedence: int
    is_magnitude: bool = False

    def within(self, precedence: int = _SUM) -> str:
        row = f"<mrow>{''.join(self.terms)}</mrow>"
        return row if self.precedence >= precedence else _fenced(row)


def mathml(model: NamedTree, digits: int) -> str:
    """One element for each term of the outermost sum, since browsers break no line inside one."""
    names = tuple(map(model.encoding.name, range(len(model.encoding.inputs))))
    whole = as_shown(model).fold(
        partial(_leaf, names, digits),
        lambda op, pieces: OPERATORS[op].written(_Typesetter(), *pieces),
    )
    return " ".join(f'<math displaystyle="true"><mrow></mrow>{term}</math>' for term in whole.terms)


def _leaf(names: tuple[str, ...], digits: int, op: int, value: float) -> _Piece:
    if op == VARIABLE:
        return _Piece([f"<mtext>{html.escape(names[int(value)])}</mtext>"], _ATOM)
    return spelled(value, _Typesetter(), _Piece(["<mi>π</mi>"], _ATOM)) or _constant(value, digits)


def _constant(value: float, digits: int) -> _Piece:
    mantissa, _, power = f"{abs(value):.{digits}g}".partition("e")
    text, precedence = f"<mn>{mantissa}</mn>", _ATOM
    if power:
        exponent = str(int(power)).replace("-", "−")
        text, precedence = f"{text}<mo>×</mo><msup><mn>10</mn><mn>{exponent}</mn></msup>", _PRODUCT
    return _negated(_Piece([text], precedence)) if value < 0 else _Piece([text], precedence)


class _Typesetter(Notation[_Piece]):
    def number(self, value: int) -> _Piece:
        return _constant(value, digits=17)

    def plus(self, first: _Piece, last: _Piece) -> _Piece:
        return _Piece([*first.terms, "<mo>+</mo>" + last.within(_PRODUCT)], _SUM)

    def minus(self, first: _Piece, last: _Piece) -> _Piece:
        return _Piece([*first.terms, _MINUS + last.within(_PRODUCT)], _SUM)

    def times(self, first: _Piece, last: _Piece) -> _Piece:
        text = f"{first.within(_SIGNED)}<mo>·</mo>{last.within(_PRODUCT)}"
        return _Piece([text], _SIGNED if first.precedence == _SIGNED else _PRODUCT)

    def over(self, first: _Piece, last: _Piece, *, may_be_zero: bool = True) -> _Piece:
        return _Piece([f"<mfrac>{first.within()}{last.within()}</mfrac>"], _POWER)

    def negated(self, operand: _Piece) -> _Piece:
        return _negated(operand)

    def squared(self, operand: _Piece) -> _Piece:
        return _Piece([f"<msup>{operand.within(_ATOM)}<mn>2</mn></msup>"], _POWER)

    def power(self, base: _Piece, exponent: _Piece) -> _Piece:
        return _Piece([f"<msup>{base.within(_ATOM)}{exponent.within()}</msup>"], _POWER)

    def root(self, operand: _Piece) -> _Piece:
        return _Piece([f"<msqrt>{''.join(operand.terms)}</msqrt>"], _POWER)

    def magnitude(self, operand: _Piece) -> _Piece:
        return _Piece([_fenced(operand.within(), "||")], _ATOM, is_magnitude=True)

    def call(self, name: str, *operands: _Piece, **names: str) -> _Piece:
        if name == "log" and operands[0].is_magnitude:  # log|x| is written without brackets.
            inside = operands[0].terms[0]
        else:
            inside = _fenced("<mo>,</mo>".join(operand.within() for operand in operands))
        return _Piece([f"<mi>{name}</mi>{inside}"], _POWER)


def _negated(piece: _Piece) -> _Piece:
    return _Piece([f"<mrow>{_MINUS}{piece.within(_PRODUCT)}</mrow>"], _SIGNED)


def _fenced(row: str, signs: str = "()") -> str:
    """Browsers would stretch brackets at every level, even around a single line."""
    mo = "<mo>" if "<mfrac>" in row else '<mo stretchy="false">'
    return f"<mrow>{mo}{signs[0]}</mo>{row}{mo}{signs[1]}</mo></mrow>"
