"""A form as an ordinary tree, in the data's own units, the way that people would write it."""

import math
from collections.abc import Collection

import numpy as np

from roids.data.encoding import Floats
from roids.expression.operators import (
    ABS,
    ADD,
    CONSTANT,
    DIVIDE,
    LN,
    MULTIPLY,
    NAMES,
    POWER,
    ROOT,
    SQUARE,
    SUBTRACT,
    VARIABLE,
)
from roids.expression.trees import Tree, tree_of
from roids.search.laws.form import COS, EXP, LOG, PRODUCT, SIN, SUM, Form
from roids.search.laws.prices import FUNCTIONS
from roids.search.laws.sample import Sample

_Nodes = list[tuple[int, float]]
_NEARLY_ONE, _NEARLY_A_TURN, _EXACTLY = 0.02, 0.05, 1e-9


def written(form: Form, sample: Sample, primitives: Collection[str]) -> Tree:
    """Its constants are not finite if they overflow in those units."""
    with np.errstate(all="ignore"):
        return tree_of(_Writer(form.copy(), sample, primitives).whole())


class _Writer:
    def __init__(self, form: Form, sample: Sample, primitives: Collection[str]) -> None:
        self._form, self._sample, self._primitives = form, sample, primitives
        self._coefficients = form.values[:, 0]

    def whole(self) -> _Nodes:
        form, sample = self._form, self._sample
        products = form.kinds == PRODUCT
        units = (form.parents == 0) * math.log(sample.unit) - form.values[:, 1:] @ sample.log_units
        self._coefficients[products] *= np.exp(units[products])
        # Here a magnitude has been fitted, whose whole powers need no `abs`.
        is_negative = (sample.X[:, sample.columns] <= 0).all(axis=0)
        form.odd[:, 1:][:, is_negative] = turned = form.values[:, 1:][:, is_negative] % 2 == 1
        self._coefficients *= (-1) ** turned.sum(axis=1)
        for node in (*form.of_kind(SIN), *form.of_kind(COS)):
            self._reduce_phase(node)
        for node in reversed(form.of_kind(SUM)[1:]):
            self._rescale(node)
        return self._sum(0)

    def _reduce_phase(self, node: int) -> None:
        """Take half turns out of a wave's phase, and a quarter turn if about that is left."""
        form, coefficients = self._form, self._coefficients
        for term in form.children(node):
            if form.values[term, 1:].any() or form.children(term):
                continue
            quarters = coefficients[term] / (math.pi / 2)
            taken = np.round(quarters)
            if not (
                abs(quarters - taken) < _NEARLY_A_TURN and {"sin", "cos"} <= {*self._primitives}
            ):
                taken = 2 * np.round(quarters / 2)
            coefficients[term] -= taken * math.pi / 2
            place = (taken + (form.kinds[node] == COS)) % 4  # sin, cos, −sin, −cos.
            form.kinds[node] = COS if place % 2 else SIN
            coefficients[form.parents[node]] *= -1 if place >= 2 and form.odd[node, 0] else 1

    def _rescale(self, node: int) -> None:
        """Move a number between a sum and its product, so that most coefficients become 1."""
        form, coefficients = self._form, self._coefficients
        host, terms, power = form.parents[node], form.children(node), coefficients[node]
        has_factors = any(form.children(term) for term in terms)

        def saved(divisor: float) -> float:
            nodes = 1.9 * _is_one(coefficients[host] * divisor**power)
            for term in terms:
                is_number = not (form.values[term, 1:].any() or form.children(term))
                worth = (2.2 if has_factors else 0.5) if is_number else 2.0
                nodes += worth * _is_one(coefficients[term] / divisor)
            return float(nodes)

        divisors = [*np.abs(coefficients[terms]), abs(coefficients[host]) ** (-1 / power)]
        divisor = max(divisors, key=saved)
        values = self._values(self._sum(node))
        crosses = values.min() < 0 < values.max()
        turns = coefficients[host] < 0 and form.odd[node, 0] if crosses else values.min() < 0
        coefficients[terms] /= -divisor if turns else divisor
        coefficients[host] *= divisor**power * (-1 if turns and form.odd[node, 0] else 1)

    def _sum(self, node: int, terms: list[int] | None = None) -> _Nodes:
        coefficients = self._coefficients
        first, *others = sorted(
            terms or self._form.children(node), key=lambda term: coefficients[term] < 0
        )
        nodes = self._product(first, coefficients[first])
        for term in others:
            op = SUBTRACT if coefficients[term] < 0 else ADD
            nodes = [(op, 0.0), *nodes, *self._product(term, abs(coefficients[term]))]
        return nodes

    def _product(self, node: int, coefficient: float, without: int = 0) -> _Nodes:
        form, bases = self._form, []
        for place, column in enumerate(self._sample.columns.tolist(), 1):
            bases.append(([(VARIABLE, column)], form.values[node, place], form.odd[node, place]))
        for factor in sorted(form.children(node), key=lambda factor: form.kinds[factor]):
            if factor != without:
                bases.append((self._base(factor), form.values[factor, 0], form.odd[factor, 0]))
        powers = [power for base in bases for power in self._signed(*base)]
        if len(roots := [(base, 2 * power) for base, power in powers if abs(power) == 0.5]) > 1:
            turn = 1 if any(power > 0 for _, power in roots) else -1
            radicand = self._ratio([], [(base, turn * power) for base, power in roots])
            powers = [*(each for each in powers if abs(each[1]) != 0.5), (radicand, turn / 2)]
        return self._ratio([] if coefficient == 1 else [[(CONSTANT, coefficient)]], powers)

    def _base(self, node: int) -> _Nodes:
        kind = self._form.kinds[node]
        if kind == EXP and "power" in self._primitives:
            powers = {term: self._as_power(term) for term in self._form.children(node)}
            rest = [term for term, power in powers.items() if not power]
            others = [[(NAMES.index("exp"), 0.0), *self._sum(node, rest)]] if rest else []
            return _multiplied([*filter(None, powers.values()), *others])
        inner = self._sum(node)
        if kind == SUM:
            return inner
        if kind == LOG and self._values(inner).min() > 0:
            return [(LN, 0.0), *inner]
        return [(NAMES.index(FUNCTIONS[kind]), 0.0), *inner]

    def _as_power(self, term: int) -> _Nodes | None:
        """exp(a·log b) as b to the power a, where b is a sum or a small whole number."""
        form, coefficient = self._form, self._coefficients[term]
        for factor in form.children(term):
            if form.kinds[factor] == LOG and form.values[factor, 0] == 1 and form.odd[factor, 0]:
                base = self._sum(factor)
                if self._values(base).min() > 0:
                    return [(POWER, 0.0), *base, *self._product(term, coefficient, factor)]
        whole = np.round(np.exp(abs(coefficient)))
        if 2 <= whole <= 12 and abs(abs(coefficient) - np.log(whole)) < _EXACTLY:
            return [(POWER, 0.0), (CONSTANT, whole), *self._product(term, np.sign(coefficient))]
        return None

    def _signed(self, base: _Nodes, power: float, is_odd: bool) -> list[tuple[_Nodes, float]]:
        """Plain powers whose product is |base| to the power, with its sign if that is odd."""
        if power % 2 == is_odd or not self._values(base).min() < 0:
            return [(base, power)] if power else []
        magnitude = [(ABS, 0.0), *base]
        return [(base, 1), (magnitude, power - 1)] if is_odd else [(magnitude, power)]

    def _ratio(self, above: list[_Nodes], powers: list[tuple[_Nodes, float]]) -> _Nodes:
        above = above + [self._raised(base, power) for base, power in powers if power > 0]
        below = [self._raised(base, -power) for base, power in powers if power < 0]
        top = _multiplied(above or [[(CONSTANT, 1.0)]])
        return [(DIVIDE, 0.0), *top, *_multiplied(below)] if below else top

    def _raised(self, base: _Nodes, power: float) -> _Nodes:
        if power == 0.5 and "sqrt" in self._primitives:
            return [(ROOT, 0.0), *base]
        if power == 2 and "square" in self._primitives:
            return [(SQUARE, 0.0), *base]
        if power == 1 or (power in (2, 3) and "power" not in self._primitives):
            return _multiplied([base] * int(power))
        return [(POWER, 0.0), *base, (CONSTANT, power)]

    def _values(self, nodes: _Nodes) -> Floats:
        return tree_of(nodes).evaluate(self._sample.X.T)


def _multiplied(factors: list[_Nodes]) -> _Nodes:
    return [*[(MULTIPLY, 0.0)] * (len(factors) - 1), *(node for each in factors for node in each)]


def _is_one(value: float) -> bool:
    return bool(abs(abs(value) - 1) < _NEARLY_ONE)
