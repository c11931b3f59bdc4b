"""The templates by which a form grows. They are kinds of functions, and no particular laws.

A template is a factor for some product, or a term for some sum. Where it has a product of powers,
the columns and exponents are drawn at random and then fitted.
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


class Template(NamedTuple):
    name: str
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
    Template("linear", _one_plus(_M, 1), 1),
    Template("saturation", _one_plus(_M, -1), 1),
    Template("power of a sum", _one_plus(_M, 0.5, -0.5, -0.5, 2, -2, -1.5), 1),
    Template("difference", Factor(SUM, (_X, _X), (1, -1, 2, -2)), 0.5),
    Template("exponential", _of(EXP, _M), 1),
    Template("logarithm", _of(LOG, _M), 0.7),
    Template("shifted logarithm", _of(LOG, Term(ONE), _M), 0.5),
    Template("tanh", _of(TANH, _M), 0.4),
    # Waves, whose frequencies take many starts.
    Template("sine", _of(SIN, _M, powers=(1, 1, 2)), 0.7, 80),
    Template("cosine", _of(COS, _M, powers=(1, 1, 2)), 0.7, 80),
    Template("shifted sine", _of(SIN, _M, _C), 0.5, 120),
    Template("cosine of an angle between", _of(COS, _X, _X), 0.2),
    Template("conic", _one_plus(_times(_of(COS, _M)), 1, -1), 0.4, 60),
    # Saturation, steps and decays to a level.
    Template("rise to a level", _one_plus(_times(_of(EXP, _M), role=CONSTANT), 1), 0.7),
    Template("logistic", _one_plus(_times(_of(EXP, _M), role=CONSTANT), -1), 0.7),
    Template("logistic of a line", _one_plus(_times(_of(EXP, _M, _M)), -1), 0.3),
    Template("log linear", _one_plus(_times(_of(LOG, _M), role=CONSTANT), 1, -1), 0.3),
    Template("gompertz", _of(EXP, _times(_of(EXP, _M), role=CONSTANT)), 0.2),
    # Peaks, and exponents that vary.
    Template("gaussian", _of(EXP, _times(_SQUARE, role=CONSTANT)), 0.4),
    Template("gaussian of a difference", _of(EXP, _times(_DIFFERENCE)), 0.3),
    Template("lorentzian", _one_plus(_times(_SQUARE, role=CONSTANT), -1, -1, -0.5), 0.4),
    Template("inverse distance", _one_plus(_times(_DIFFERENCE), -1, -1, -0.5, 0.5), 0.3),
    Template("antoine", _of(EXP, _times(_one_plus(_M, -1, 1))), 0.4),
    Template("varying exponent", _of(EXP, _times(_of(LOG, _M))), 0.3),
    Template("compound growth", _of(EXP, _times(_of(LOG, Term(ONE), _M))), 0.3),
)
TERMS = (
    Template("power", _M, 1, 60),
    Template("constant", _C, 1, 6),
    Template("exponential", _times(_of(EXP, _M)), 0.6),
    Template("logarithm", _times(_of(LOG, _M)), 0.5),
    Template("sine", _times(_of(SIN, _M, powers=(1, 1, 2))), 0.4, 60),
    Template("cosine", _times(_of(COS, _M, powers=(1, 1, 2))), 0.4, 60),
    Template("shifted sine", _times(_of(SIN, _M, _C), role=CONSTANT), 0.4, 120),
    Template("cosine of an angle between", _times(_of(COS, _X, _X)), 0.2),
    Template("saturation", _times(_one_plus(_M, -1, -1, 2, 0.5)), 0.6),
    Template("squared difference", _times(_DIFFERENCE), 0.4),
    Template("gaussian", _times(_of(EXP, _times(_SQUARE, role=CONSTANT)), role=CONSTANT), 0.4),
)


def kinds_in(part: Factor | Term) -> set[int]:
    if isinstance(part, Term):
        return set().union(*map(kinds_in, part.factors))
    return {part.kind}.union(*map(kinds_in, part.terms))
