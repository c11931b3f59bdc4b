"""The few signs in which every operator is written, whatever the export."""

from typing import Protocol, TypeVar

Text = TypeVar("Text")


class Notation(Protocol[Text]):
    """Each method joins written operands, and adds the brackets that they need."""

    def number(self, value: int) -> Text:
        """A whole number that is part of an operator's definition."""

    def plus(self, first: Text, last: Text) -> Text: ...

    def minus(self, first: Text, last: Text) -> Text: ...

    def times(self, first: Text, last: Text) -> Text: ...

    def over(self, first: Text, last: Text, *, may_be_zero: bool = True) -> Text: ...

    def negated(self, operand: Text) -> Text: ...

    def squared(self, operand: Text) -> Text: ...

    def power(self, base: Text, exponent: Text) -> Text: ...

    def root(self, operand: Text) -> Text: ...

    def magnitude(self, operand: Text) -> Text: ...

    def call(self, name: str, *operands: Text, **names: str) -> Text:
        """A function by NumPy's name. `names` has those that differ: `c`, `sympy` or `latex`."""
