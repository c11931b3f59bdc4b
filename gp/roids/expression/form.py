"""What is known of a formula that was fitted as a whole form: a standard one, or the user's own."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class NamedConstant:
    """`places` are the positions of the tree's nodes that have its value."""

    name: str
    places: tuple[int, ...]
    meaning: str | None = None


@dataclass(frozen=True)
class Form:
    """The tree's other numbers belong to the form, and were not fitted.

    Attributes:
        name: Such as "Michaelis–Menten saturation". The user's own form has none.
        constants: The fitted ones, from left to right.
        noise: Whether they minimise absolute or relative errors.
        rivals: The names of other standard forms that fit about as well.
    """

    name: str | None
    constants: tuple[NamedConstant, ...]
    noise: Literal["absolute", "relative"]
    rivals: tuple[str, ...] = ()
