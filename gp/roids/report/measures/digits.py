"""How many digits a formula must be shown with."""

import numpy as np

from roids.data.table import Table
from roids.expression.algebra.round_numbers import is_round
from roids.expression.algebra.simplify import simplified
from roids.expression.model import Model
from roids.expression.operators import CONSTANT
from roids.expression.trees import Tree

_LEAST, _EXACT = 4, 17
_MOST_ROWS = 4096
_TOLERANCE = 0.002
_RESIDUAL_IN_LOG_ODDS = 0.1
_ROUNDING_ERROR = 1e-15  # Of a prediction: what any other order of operations could change.


def enough_digits(model: Model, table: Table) -> int:
    """The fewest with which the formula, evaluated as it is shown, fits the table as well.

    Neither the mean squared error nor the median residual may grow by over 0.2%. The second keeps
    a few outliers from hiding what rounding does to all the other rows.
    """
    rows = slice(None, None, 1 + len(table.y) // _MOST_ROWS)
    columns, y, tree = np.ascontiguousarray(table.X[rows].T), table.y[rows], simplified(model.tree)
    predicted = tree.evaluate(columns)
    if table.classes:  # The tree gives log-odds, which have no targets.
        y = predicted + _RESIDUAL_IN_LOG_ODDS
    is_finite = np.isfinite(predicted)
    if not is_finite.any():
        return _EXACT
    columns, y, predicted = columns[:, is_finite], y[is_finite], predicted[is_finite]
    allowed = np.abs(predicted - y) + _ROUNDING_ERROR * np.abs(predicted)
    unit = allowed.max() or 1.0
    for digits in range(_LEAST, _EXACT):
        with np.errstate(all="ignore"):
            residuals = np.abs(_rounded(tree, digits).evaluate(columns) - y)
            mean, most = (np.mean((each / unit) ** 2) for each in (residuals, allowed))
        if mean <= most * (1 + _TOLERANCE) and np.median(residuals) <= np.median(allowed) * (
            1 + _TOLERANCE
        ):
            return digits
    return _EXACT


def _rounded(tree: Tree, digits: int) -> Tree:
    """Round numbers, such as π and 1/3, are shown exactly."""
    values = [
        float(f"{value:.{digits}g}") if op == CONSTANT and not is_round(value) else value
        for op, value in zip(tree.ops.tolist(), tree.values.tolist(), strict=True)
    ]
    return Tree(tree.ops, np.array(values))
