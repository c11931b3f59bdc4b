"""What a form costs to describe, in nats, apart from the digits of its fitted constants."""

import math
from collections.abc import Collection
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from roids.search.laws.form import COS, EXP, LOG, PRODUCT, SIN, SUM, TANH, Form
from roids.search.laws.sample import Sample

FUNCTIONS = {EXP: "exp", LOG: "log", SIN: "sin", COS: "cos", TANH: "tanh"}
_NODES = {PRODUCT: 0.5, SUM: 0.5, EXP: 2.0, LOG: 2.5, SIN: 3.0, COS: 3.0, TANH: 3.5}
_COEFFICIENT = 2.0
FITTED_EXPONENT = 4.5
_WRONG_PARITY = 4.0  # It takes an `abs` to write.
_FORBIDDEN = 1000.0


def _round_exponents() -> dict[float, float]:
    by_denominator = {1: (12, 2.0), 2: (9, 2.8), 3: (5, 3.6), 4: (7, 3.8)}
    prices = {
        float(Fraction(top, bottom)): price
        for bottom, (most, price) in sorted(by_denominator.items(), reverse=True)
        for top in range(1, most + 1)
    }
    prices |= {float(whole): 3.5 for whole in range(5, 13)} | {0.5: 1.6, 1.0: 0.0, 2.0: 1.2}
    return {0.0: 0.0} | prices | {-value: price + 0.1 for value, price in prices.items()}


ROUND_EXPONENTS = _round_exponents()


class Prices:
    """An exponent that the primitives can't write costs so much that it is rounded away."""

    def __init__(self, sample: Sample, primitives: Collection[str]) -> None:
        self._is_signed = list(map(bool, sample.is_signed))
        self.column = 1.5 + math.log(max(len(sample.columns), 1))
        self.of_all_columns = 3 + min(len(sample.columns), 6) * (self.column + 1.5)
        self.has_power = "power" in primitives

        def is_writable(exponent: float) -> bool:
            return (exponent >= 0 or "divide" in primitives) and (
                self.has_power
                or abs(exponent) in (0, 1, 2, 3)
                or (abs(exponent) == 0.5 and "sqrt" in primitives)
            )

        self.round = {a: price for a, price in ROUND_EXPONENTS.items() if is_writable(a)}
        self._other = FITTED_EXPONENT if self.has_power else _FORBIDDEN
        self.round_values = np.array(list(self.round))
        self.round_prices = np.array(list(self.round.values())) + self.column
        self.round_prices[self.round_values == 0] = 0

    def of(self, form: Form) -> float:
        price = _COEFFICIENT * (len(form.of_kind(PRODUCT)) - len(form.anchors()))
        rows = zip(form.kinds.tolist(), form.values.tolist(), form.odd.tolist(), strict=True)
        for kind, values, odd in rows:
            price += _NODES[kind]
            if kind != PRODUCT:
                price += self.round.get(values[0], self._other)
                price += _WRONG_PARITY * (values[0] % 2 == (not odd[0]))
                continue
            for column, exponent in enumerate(values[1:]):
                price += self.of_power(column, exponent, odd[1 + column])
        return price

    def of_power(self, column: int, exponent: float, is_odd: bool) -> float:
        price = self.column + self.round.get(exponent, self._other) if exponent else 0.0
        if self._is_signed[column] and exponent % 2 != is_odd:
            price += _WRONG_PARITY
        return price

    def with_usual_signs(self, form: Form) -> Form | None:
        """Where whole powers keep a sign as they do in algebra. None if they all do so already."""
        is_wrong = form.values % 2 == ~form.odd
        is_wrong[:, 1:] &= np.array(self._is_signed, np.bool_) & (form.kinds == PRODUCT)[:, None]
        is_wrong[form.kinds == PRODUCT, 0] = False
        return form._replace(odd=form.odd ^ is_wrong) if is_wrong.any() else None

    def is_fitted(self, form: Form) -> NDArray[np.bool_]:
        """Which of `form.values` are neither round exponents nor anchors' coefficients."""
        fitted = ~(form.values[:, :, None] == self.round_values).any(axis=2)
        fitted[form.kinds == PRODUCT, 0] = True
        fitted[form.anchors(), 0] = False
        return np.asarray(fitted)
