"""Numbers for a search to aim at, where the target is only yes or no.

A search that is built to pass over outliers would pass over every surprising label. So it is given
the log-odds of a *guide*: logistic regression, corrected by boosted trees for as long as that helps
on rows that they have not seen.
"""

import weakref
from dataclasses import replace

import numpy as np

from roids.data.encoding import Floats
from roids.data.linear import LeastSquares, log_loss, probability
from roids.data.split import Dataset, frozen_generator

_MOST_ROWS = 8192
_MOST_TREES, _PATIENCE, _STEP = 100, 10, 0.15
_SURE = 8.0  # Log-odds beyond this tell no more.
_LEAST_VARIANCE = 0.02

_guided: weakref.WeakKeyDictionary[Dataset, Dataset] = weakref.WeakKeyDictionary()


def guided(data: Dataset) -> Dataset:
    """With the guide's log-odds for targets, each weighted by how much its row tells."""
    if not data.table.classes:
        return data
    if data not in _guided:
        table = data.table
        log_odds = np.clip(_log_odds(data), -_SURE, _SURE)
        p = probability(log_odds)
        weights = table.row_weights * np.maximum(p * (1 - p), _LEAST_VARIANCE)
        weights /= weights[data.fitted].mean()
        _guided[data] = replace(
            data, table=replace(table, y=log_odds, weights=weights, classes=None)
        )
    return _guided[data]


def _log_odds(data: Dataset) -> Floats:
    from sklearn.tree import DecisionTreeRegressor

    X, y, weights = data.table.X, data.table.y, data.table.row_weights
    rows = frozen_generator("guide", 0).permutation(data.fitted)[:_MOST_ROWS]
    intercept, slopes = LeastSquares(X[rows], weights[rows], 1.0).logistic_coefficients(y[rows])
    best = log_odds = intercept + X @ slopes
    watched, grown = np.split(rows, [len(rows) // 4 + 1])
    # Trees compute in 32 bits, and mind only the order of values.
    ranks = np.column_stack([np.sort(x[rows]).searchsorted(x) for x in X.T]).astype(np.float32)
    least, n_stalled = log_loss(best[watched], y[watched], weights[watched]), 0
    for seed in range(_MOST_TREES):
        p = probability(log_odds[grown])
        variance = np.maximum(p * (1 - p), _LEAST_VARIANCE)
        tree = DecisionTreeRegressor(max_leaf_nodes=8, min_samples_leaf=10, random_state=seed)
        tree.fit(ranks[grown], (y[grown] - p) / variance, weights[grown] * variance)
        log_odds = log_odds + _STEP * tree.predict(ranks)
        if (loss := log_loss(log_odds[watched], y[watched], weights[watched])) < least:
            best, least, n_stalled = log_odds, loss, 0
        elif (n_stalled := n_stalled + 1) == _PATIENCE:
            break
    return best
