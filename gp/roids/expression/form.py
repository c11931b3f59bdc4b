"""What is known of a formula that was fitted as a whole form: a standard one, or the user's own."""

from dataclasses import dataclass
from typing import Literal

# Under "binomial" a formula gives a share or a probability, and under "logistic" its log-odds.
NoiseKind = Literal["absolute", "relative", "sigma", "counts", "binomial", "logistic"]


@dataclass(frozen=True)
class NamedConstant:
    """`places` are the positions of the tree's nodes that have its value."""

    name: str
    places: tuple[int, ...]
    meaning: str | None = None
    bounds: tuple[float | None, float | None] = (None, None)


@dataclass(frozen=True)
class Rival:
    """`lag` is how many nats longer its description is: the logarithm of the odds against it."""

    name: str
    formula: str
    lag: float
    constants: tuple[tuple[str, float, float | None], ...]  # Name, value and standard error.


@dataclass(frozen=True)
class Form:
    """The tree's other numbers belong to the form, and were not fitted.

    Attributes:
        name: Such as "Michaelis–Menten saturation". The user's own form has none.
        constants: The fitted ones, from left to right.
        noise: The noise under which they are the likeliest. "absolute" is ordinary least squares.
        rivals: The names of other standard forms that fit about as well, the best first.
        ranking: The same, with their constants.
        text: The formula with its constants' names.
    """

    name: str | None
    constants: tuple[NamedConstant, ...]
    noise: NoiseKind
    rivals: tuple[str, ...] = ()
    ranking: tuple[Rival, ...] = ()
    text: str | None = None

    @property
    def places(self) -> tuple[tuple[int, ...], ...]:
        return tuple(each.places for each in self.constants)
