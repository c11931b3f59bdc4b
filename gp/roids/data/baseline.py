"""What any formula has to beat: linear or logistic regression on the same inputs and rows."""

import numpy as np

from roids.data.encoding import Floats
from roids.data.linear import LeastSquares, probability
from roids.data.split import Dataset, frozen_generator

_RIDGE = 1.0  # For logistic regression, as in scikit-learn on standardised columns.
_MOST_CELLS = 4_000_000


def baseline_predictions(data: Dataset) -> Floats:
    """For every row: a value, or the probability of yes. A huge table is sampled."""
    X, y = data.table.X, data.table.y
    most = max(_MOST_CELLS // X.shape[1], 2 * X.shape[1])
    rows = frozen_generator("baseline", 0).permutation(data.fitted)[:most]
    weights = data.table.row_weights[rows]
    with np.errstate(all="ignore"):
        if data.table.classes:
            intercept, slopes = LeastSquares(X[rows], weights, _RIDGE).logistic_coefficients(
                y[rows]
            )
            return probability(intercept + X @ slopes)
        intercept, slopes = LeastSquares(X[rows], weights).coefficients(y[rows])
        return intercept + X @ slopes
