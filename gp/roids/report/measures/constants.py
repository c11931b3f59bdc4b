"""The standard errors of a formula's constants, given that its shape is right."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from roids.data.encoding import Floats
from roids.data.linear import probability
from roids.data.split import Dataset, frozen_generator
from roids.expression.algebra.simplify import simplified
from roids.expression.model import Model
from roids.expression.operators import CONSTANT, DIVIDE, MULTIPLY, NEGATE, QUOTIENT, SUBTRACT
from roids.expression.prediction import evaluated
from roids.expression.trees import Tree
from roids.expression.uncertainty import slopes_of
from roids.search.fitting.uncertainty import MOST_CONSTANTS, inverse_root
from roids.search.history import finite_or_none

CAVEAT = "The standard errors assume that the formula's shape is right, and so are too hopeful."

_MOST_ROWS = 20_000
_Signed = tuple[list[float], int | None]  # The nodes' values, and the place of a leading factor.


@dataclass(frozen=True)
class Constant:
    """`standard_error` is None if other constants can make up for any change of this one."""

    value: float
    standard_error: float | None
    name: str | None = None
    meaning: str | None = None


def fitted_places(model: Model) -> tuple[Tree, list[list[int]]]:
    """The tree as it is shown, and for each of its constants the nodes that hold it."""
    if model.form:
        return model.tree, [list(each.places) for each in model.form.constants]
    tree = simplified(model.tree)
    # A 1 is part of the shape, as in 1/x, and was not fitted.
    places = np.flatnonzero((tree.ops == CONSTANT) & ((tree.values != 1) | (len(tree.ops) == 1)))
    return tree, places[:, None].tolist()


@np.errstate(all="ignore")
def constants_of(
    model: Model, data: Dataset, left_out: Collection[int], is_relative: bool = False
) -> list[Constant]:
    """From left to right, by the formula's slopes on the fitted rows, as in nonlinear regression.

    `left_out` are rows that the search passed over. For a yes/no target it passes over none.
    """
    (tree, places), table = fitted_places(model), data.table
    every = data.fitted if table.classes else np.setdiff1d(data.fitted, list(left_out))
    rows = frozen_generator("constants", 0).permutation(every)[:_MOST_ROWS]
    errors = np.full(len(places), np.nan)
    if 0 < len(places) <= MOST_CONSTANTS and len(rows) > len(places):
        X, weights = table.X[rows], table.row_weights[rows]
        values = evaluated(tree, X)
        residuals = values - table.y[rows]
        if table.classes:
            weights = weights * probability(values) * probability(-values)
        elif is_relative and (values * table.y[rows] > 0).all():
            weights, residuals = weights / values**2, values * np.log(values / table.y[rows])
        elif is_relative:
            weights = weights / (values**2 + (0.1 * np.median(np.abs(values))) ** 2)
        slopes = slopes_of(tree, places, X)
        errors, rank = _standard_errors(slopes * np.sqrt(weights)[:, None])
        if not table.classes:
            errors *= np.sqrt(weights @ residuals**2 / (len(rows) - rank))
        errors *= np.sqrt(len(rows) / len(every))
    named = [(each.name, each.meaning) for each in model.form.constants] if model.form else None
    values = tree.values if model.form else _with_signs(tree)
    return [
        Constant(float(values[place[0]]), finite_or_none(error), *(named[at] if named else ()))
        for at, (place, error) in enumerate(zip(places, errors, strict=True))
    ]


def _with_signs(tree: Tree) -> Floats:
    """Its values as a reader takes them: the 2 of a - 2*x is negative."""

    def applied(op: int, operands: list[_Signed]) -> _Signed:
        last, leading = operands[-1]
        if op in (SUBTRACT, NEGATE) and leading is not None:
            last[leading] *= -1
        first = operands[0][1] if op in (MULTIPLY, DIVIDE, QUOTIENT) else None
        return [
            0.0,
            *(v for each, _ in operands for v in each),
        ], None if first is None else first + 1

    return np.array(tree.fold(lambda op, v: ([v], 0 if op == CONSTANT else None), applied)[0])


def _standard_errors(slopes: Floats) -> tuple[Floats, int]:
    """The roots of the diagonal of (JᵀJ)⁻¹, with NaN where it is singular, and J's rank."""
    root, free = inverse_root(slopes)
    is_free = np.linalg.norm(free, axis=0) > 1e-3
    return np.where(is_free, np.nan, np.hypot.reduce(np.abs(root), axis=0, initial=0)), len(root)
