"""The pieces by which a form grows. They are kinds of functions, and no particular laws.

A piece is a factor for some product, or a term for some sum. Where it has a product of powers, the
columns and exponents are drawn at random and then fitted.
"""

from typing import NamedTuple

from roids.search.laws.form import COS, EXP, LOG, SIN, SUM, TANH

# What a term is, before its factors: 1; a constant; a constant × powers of some columns; one column
# in its own units, with either sign.
ONE, CONSTANT, POWERS, COLUMN = range(4)


class Term(NamedTuple):
    role: int
    factors: tuple["Factor", ...] = ()


class Factor(NamedTuple):
    kind: int
    terms: tuple[Term, ...]
    powers: tuple[float, ...] = (1.0,)  # One is drawn for each start.


class Piece(NamedTuple):
    part: Factor | Term
    chance: float  # Of being tried at any one place.
    n_starts: int = 40


_M, _C, _X = Term(POWERS), Term(CONSTANT), Term(COLUMN)


def _one_plus(term: Term, *powers: float) -> Factor:
    return Factor(SUM, (Term(ONE), term), powers)


def _of(kind: int, *terms: Term, powers: tuple[float, ...] = (1.0,)) -> Factor:
    return Factor(kind, terms, powers)


def _times(*factors: Factor, role: int = POWERS) -> Term:
    return Term(role, factors)


_SQUARE = _one_plus(_M, 2)
_DIFFERENCE = Factor(SUM, (_X, _X), (2,))

FACTORS = (
    Piece(_one_plus(_M, 1), 1),
    Piece(_one_plus(_M, -1), 1),
    Piece(_one_plus(_M, 0.5, -0.5, -0.5, 2, -2, -1.5), 1),
    Piece(Factor(SUM, (_X, _X), (1, -1, 2, -2)), 0.5),
    Piece(_of(EXP, _M), 1),
    Piece(_of(LOG, _M), 0.7),
    Piece(_of(LOG, Term(ONE), _M), 0.5),
    Piece(_of(TANH, _M), 0.4),
    # Waves, whose frequencies take many starts.
    Piece(_of(SIN, _M, powers=(1, 1, 2)), 0.7, 80),
    Piece(_of(COS, _M, powers=(1, 1, 2)), 0.7, 80),
    Piece(_of(SIN, _M, _C), 0.5, 120),
    Piece(_of(COS, _X, _X), 0.2),
    Piece(_one_plus(_times(_of(COS, _M)), 1, -1), 0.4, 60),
    # Saturation, steps and decays to a level.
    Piece(_one_plus(_times(_of(EXP, _M), role=CONSTANT), 1), 0.7),
    Piece(_one_plus(_times(_of(EXP, _M), role=CONSTANT), -1), 0.7),
    Piece(_one_plus(_times(_of(EXP, _M, _M)), -1), 0.3),
    Piece(_one_plus(_times(_of(LOG, _M), role=CONSTANT), 1, -1), 0.3),
    Piece(_of(EXP, _times(_of(EXP, _M), role=CONSTANT)), 0.2),
    # Peaks, and exponents that vary.
    Piece(_of(EXP, _times(_SQUARE, role=CONSTANT)), 0.4),
    Piece(_of(EXP, _times(_DIFFERENCE)), 0.3),
    Piece(_one_plus(_times(_SQUARE, role=CONSTANT), -1, -1, -0.5), 0.4),
    Piece(_one_plus(_times(_DIFFERENCE), -1, -1, -0.5, 0.5), 0.3),
    Piece(_of(EXP, _times(_one_plus(_M, -1, 1))), 0.4),
    Piece(_of(EXP, _times(_of(LOG, _M))), 0.3),
    Piece(_of(EXP, _times(_of(LOG, Term(ONE), _M))), 0.3),
)
TERMS = (
    Piece(_M, 1, 60),
    Piece(_C, 1, 6),
    Piece(_times(_of(EXP, _M)), 0.6),
    Piece(_times(_of(LOG, _M)), 0.5),
    Piece(_times(_of(SIN, _M, powers=(1, 1, 2))), 0.4, 60),
    Piece(_times(_of(COS, _M, powers=(1, 1, 2))), 0.4, 60),
    Piece(_times(_of(SIN, _M, _C), role=CONSTANT), 0.4, 120),
    Piece(_times(_of(COS, _X, _X)), 0.2),
    Piece(_times(_one_plus(_M, -1, -1, 2, 0.5)), 0.6),
    Piece(_times(_DIFFERENCE), 0.4),
    Piece(_times(_of(EXP, _times(_SQUARE, role=CONSTANT)), role=CONSTANT), 0.4),
)


def kinds_in(part: Factor | Term) -> set[int]:
    if isinstance(part, Term):
        return set().union(*map(kinds_in, part.factors))
    return {part.kind}.union(*map(kinds_in, part.terms))
