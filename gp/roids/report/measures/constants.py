"""The standard errors of a formula's constants, given that its shape is right."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from roids.data.encoding import Floats
from roids.data.linear import probability
from roids.data.split import Dataset, frozen_generator
from roids.expression.algebra.simplify import simplified
from roids.expression.model import Model
from roids.expression.operators import CONSTANT
from roids.expression.prediction import evaluated
from roids.expression.trees import Tree
from roids.search.history import finite_or_none

CAVEAT = "The standard errors assume that the formula's shape is right, and so are too hopeful."

_MOST_ROWS, _MOST_CONSTANTS = 20_000, 120
_RELATIVE_STEP = 1e-6
_LEAST_SINGULAR_VALUE = 1e-8


@dataclass(frozen=True)
class Constant:
    """`standard_error` is None if other constants can make up for any change of this one."""

    value: float
    standard_error: float | None


@np.errstate(all="ignore")
def constants_of(
    model: Model, data: Dataset, left_out: Collection[int], is_relative: bool = False
) -> list[Constant]:
    """From left to right, by the formula's slopes on the fitted rows, as in nonlinear regression.

    `left_out` are rows that the search passed over. For a yes/no target it passes over none.
    """
    tree, table = simplified(model.tree), data.table
    places = np.flatnonzero(tree.ops == CONSTANT)
    every = data.fitted if table.classes else np.setdiff1d(data.fitted, list(left_out))
    rows = frozen_generator("constants", 0).permutation(every)[:_MOST_ROWS]
    errors = np.full(len(places), np.nan)
    if 0 < len(places) <= _MOST_CONSTANTS and len(rows) > len(places):
        X, weights = table.X[rows], table.row_weights[rows]
        values = evaluated(tree, X)
        if table.classes:
            weights = weights * probability(values) * probability(-values)
        elif is_relative:
            weights = weights / (values**2 + (1e-3 * np.median(values)) ** 2)
        slopes = np.column_stack([_derivative(tree, place, X) for place in places.tolist()])
        errors, rank = _standard_errors(slopes * np.sqrt(weights)[:, None])
        if not table.classes:
            errors *= np.sqrt(weights @ (values - table.y[rows]) ** 2 / (len(rows) - rank))
        errors *= np.sqrt(len(rows) / len(every))
    return list(map(Constant, tree.values[places].tolist(), map(finite_or_none, errors)))


def _derivative(tree: Tree, place: int, X: Floats) -> Floats:
    step = np.zeros(len(tree.values))
    step[place] = _RELATIVE_STEP * (abs(tree.values[place]) or 1.0)
    above, below = (evaluated(Tree(tree.ops, tree.values + sign * step), X) for sign in (1, -1))
    return np.nan_to_num((above - below) / (2 * float(step[place])), posinf=0, neginf=0)


def _standard_errors(slopes: Floats) -> tuple[Floats, int]:
    """The roots of the diagonal of (JᵀJ)⁻¹, with NaN where it is singular, and J's rank."""
    slopes = np.nan_to_num(slopes, posinf=0, neginf=0)
    sizes = np.where(slopes.any(axis=0), np.abs(slopes).max(axis=0), 1)
    _, values, directions = np.linalg.svd(slopes / sizes, full_matrices=False)
    is_real = values > _LEAST_SINGULAR_VALUE * values[0]
    spreads = np.linalg.norm(directions[is_real] / values[is_real, None], axis=0) / sizes
    is_free = np.linalg.norm(directions[~is_real], axis=0) > 1e-3
    return np.where(is_free, np.nan, spreads), int(is_real.sum())
