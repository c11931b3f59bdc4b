"""A formula of one column as curves, one for each label, and the inputs that give a target."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.data.linear import probability
from roids.errors import InvalidInputError
from roids.expression.prediction import FittedTree, evaluated, interval_ends, used_columns
from roids.expression.trees import NamedTree, has_link

_MOST_CURVES, _N_POINTS, _HALVINGS = 64, 1000, 45


class LabelledCurve(NamedTuple):
    """`column` is the number that it runs along, and `codes` has each category's label."""

    label: str | None
    column: int
    codes: dict[int, int]

    def inputs(self, model: NamedTree, x: Floats) -> Floats:
        values = np.full((len(x), len(model.encoding.columns)), np.nan)
        values[:, self.column], values[:, list(self.codes)] = x, list(self.codes.values())
        return model.encoding.apply(values)


@dataclass(frozen=True)
class Solution:
    """An end is None where the interval reaches past the range that was fitted.

    Attributes:
        target: The value that was asked for.
        label: That of the curve, if the formula has one for each label.
        x: The input at which the formula gives the target. A date is in days since 1970.
        lower: With `upper`, the inputs at which a single new row could have had that target.
        upper: The other end.
        curve_lower: With `curve_upper`, where the true curve may pass the target, as for an EC50.
        curve_upper: The other end.
    """

    target: float
    label: str | None
    x: float
    lower: float | None
    upper: float | None
    curve_lower: float | None
    curve_upper: float | None


def curves_of(model: NamedTree) -> list[LabelledCurve]:
    """None unless the formula, or else the table, has just one column of numbers or dates."""
    columns, used = model.encoding.columns, used_columns(model)
    numbers = {each.column for each in model.encoding.inputs if each.form == "value"}
    categories = sorted(at for at in used if columns[at].kind == "category")
    choices = [range(len(columns[at].labels)) for at in categories]
    if (
        len(numbers := numbers & used or numbers) != 1
        or math.prod(map(len, choices)) > _MOST_CURVES
    ):
        return []
    every = (dict(zip(categories, codes, strict=True)) for codes in itertools.product(*choices))
    return [
        LabelledCurve(
            ", ".join(columns[at].labels[code] for at, code in codes.items()) or None,
            min(numbers),
            codes,
        )
        for codes in every
    ]


@np.errstate(all="ignore")
def solutions(model: FittedTree, targets: Floats, level: float) -> list[Solution]:
    """Within the range that was fitted. Raises InvalidInputError."""
    curves = curves_of(model)
    spans = [e.span for e in model.encoding.inputs for c in curves if e.column == c.column]
    if not spans or spans[0] is None:
        raise InvalidInputError(
            "not_invertible",
            "Only a formula of one column of numbers, and perhaps of labels, can be inverted.",
        )
    low, high = spans[0]
    grid = np.linspace(low, high, _N_POINTS)
    grid = np.union1d(grid, low + (high - low) * np.geomspace(1e-9, 0.1, _N_POINTS))
    return [
        solution
        for target, curve in itertools.product(targets.tolist(), curves)
        for solution in _solved(model, curve, grid, target, level)
    ]


def _solved(
    model: FittedTree, curve: LabelledCurve, grid: Floats, target: float, level: float
) -> Iterator[Solution]:
    def is_over(x: Floats) -> Floats:
        values = evaluated(model.tree, curve.inputs(model, x))
        return np.asarray((probability(values) if has_link(model) else values) > target)

    def sides(weight: float, end: int) -> Callable[[Floats], Floats]:
        return lambda x: np.asarray(
            interval_ends(model, curve.inputs(model, x), level, np.full(len(x), weight))[end]
            > target
        )

    edges = [
        np.sort([*_changes(sides(weight, 0), grid), *_changes(sides(weight, 1), grid)])
        for weight in (np.nan, np.inf)
    ]
    for x in _changes(is_over, grid).tolist():
        ends = [
            end
            for each in edges
            for end in (
                max(each[each <= x].tolist(), default=None),
                min(each[each >= x].tolist(), default=None),
            )
        ]
        yield Solution(target, curve.label, x, *ends)


def _changes(test: Callable[[Floats], Floats], grid: Floats) -> Floats:
    """The places where the test's answer changes, by bisection."""
    answers = test(grid)
    places = np.flatnonzero(answers[1:] != answers[:-1])
    low, high = grid[places], grid[places + 1]
    for _ in range(_HALVINGS if len(places) else 0):
        middle = (low + high) / 2
        is_before = test(middle) == answers[places]
        low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
    return np.asarray((low + high) / 2)
