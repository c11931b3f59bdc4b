"""The numbers that a law is likely to have exactly: small fractions, and those times or over π."""

import math
from typing import NamedTuple, TypeVar

from roids.expression.notation import Notation

Text = TypeVar("Text")


class Round(NamedTuple):
    top: int
    bottom: int
    power_of_pi: int

    @property
    def value(self) -> float:
        return self.top / self.bottom * math.pi**self.power_of_pi

    @property
    def chance(self) -> float:
        """Roughly the share of all constants in laws that are this one."""
        if self == (1, 1, 0):
            return 0.2
        return 0.1 / (self.top * self.bottom) / (1, 4, 8)[self.power_of_pi]


def _fractions(tops: range, bottoms: tuple[int, ...], power_of_pi: int) -> list[Round]:
    pairs = ((top, bottom) for top in tops for bottom in bottoms)
    return [Round(*pair, power_of_pi) for pair in pairs if math.gcd(*pair) == 1]


ROUND = {
    each.value: each
    for each in (
        *_fractions(range(1, 13), (1, 2), 0),
        *_fractions(range(1, 8), (3, 4, 5, 6, 8), 0),
        *_fractions(range(1, 9), (1, 2, 3, 4, 6, 8), 1),
        *_fractions(range(1, 9), (1, 2, 4, 6, 8), -1),
    )
}


def is_round(value: float) -> bool:
    return value == 0 or abs(value) in ROUND


def spelled(value: float, notation: Notation[Text], pi: Text) -> Text | None:
    """Such as 2π or 1/3. None if the value is not round, or its decimals are as short."""
    number = ROUND.get(abs(value))
    if number is None or len(repr(value)) < 8:
        return None

    def part(whole: int, has_pi: bool) -> Text:
        if has_pi:
            return pi if whole == 1 else notation.times(notation.number(whole), pi)
        return notation.number(whole)

    text = part(number.top, number.power_of_pi > 0)
    if number.bottom > 1 or number.power_of_pi < 0:
        text = notation.over(text, part(number.bottom, number.power_of_pi < 0), may_be_zero=False)
    return notation.negated(text) if value < 0 else text
