"""The catalogue's templates, as the factors and terms by which a form grows.

Where one has a product of powers, the columns and exponents are drawn at random and then fitted.
"""

from typing import NamedTuple

from roids.expression.operators import ADD, DIVIDE, MULTIPLY, NAMES, POWER, SQUARE
from roids.expression.operators import CONSTANT as NUMBER
from roids.expression.parsing import parse
from roids.search import shapes
from roids.search.laws.form import COS, EXP, LOG, SIN, SUM, TANH

# What a term is, before its factors: 1; a constant; a constant × powers of some columns; one column
# in its own units, with either sign.
ONE, CONSTANT, POWERS, COLUMN = range(4)

_ROLES = {"c": CONSTANT, "m": POWERS, "x": COLUMN, "p": ONE}
_KINDS = {"exp": EXP, "plain_log": LOG, "sin": SIN, "cos": COS, "tanh": TANH}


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
    chance: float
    n_starts: int


def kinds_in(part: Factor | Term) -> set[int]:
    if isinstance(part, Term):
        return set().union(*map(kinds_in, part.factors))
    return {part.kind}.union(*map(kinds_in, part.terms))


def _template(name: str, given: shapes.Template, is_factor: bool) -> Template:
    formula = parse(given.text, {})

    def leaf(op: int, value: float) -> tuple[Term, ...]:
        return (Term(ONE if op == NUMBER else _ROLES[formula.constants[-1 - int(value)]]),)

    def applied(op: int, sums: list[tuple[Term, ...]]) -> tuple[Term, ...]:
        if op == ADD:
            return sums[0] + sums[1]
        if op == MULTIPLY:
            return (Term(sums[0][0].role, (_factor(sums[1]),)),)
        if op in (DIVIDE, SQUARE, POWER):
            powers = {DIVIDE: (-1.0,), SQUARE: (2.0,), POWER: given.powers}[op]
            return (Term(ONE, (_factor(sums[op == DIVIDE])._replace(powers=powers),)),)
        return (Term(ONE, (Factor(_KINDS[NAMES[op]], sums[0]),)),)

    terms = formula.tree.fold(leaf, applied)
    return Template(name, _factor(terms) if is_factor else terms[0], given.chance, given.n_starts)


def _factor(terms: tuple[Term, ...]) -> Factor:
    return terms[0].factors[0] if len(terms) == 1 else Factor(SUM, terms)


FACTORS = tuple(_template(each.name, each.factor, True) for each in shapes.SHAPES if each.factor)
TERMS = tuple(_template(each.name, each.term, False) for each in shapes.SHAPES if each.term)
