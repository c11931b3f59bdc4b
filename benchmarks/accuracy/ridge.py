"""Noisy, nearly linear tables, on which a search that overfits loses to ridge regression."""

import numpy as np
from sklearn.linear_model import RidgeCV

from benchmarks.accuracy import ours
from benchmarks.accuracy.dirty_data import SEEDS, Case
from benchmarks.measure import figure, spread, table


def run() -> str:
    rows = []
    for n_features in (3, 8, 20):
        case = Case(f"linear {n_features}")
        runs = ours.fits(case)
        ratios = [run.test_mse / _ridge(case, seed) for run, seed in zip(runs, SEEDS, strict=True)]
        size = figure(float(np.median([run.size for run in runs])))
        rows.append([str(n_features), size, f"**{spread(ratios)}**"])
    return table(["features", "our size", "our test MSE over ridge's"], rows)


def _ridge(case: Case, seed: int) -> float:
    data = case.dataset(seed)
    X, y, seen = data.table.X, data.table.y, np.concatenate([data.train, data.validation])
    model = RidgeCV(np.logspace(-3, 3, 25)).fit(X[seen], y[seen])
    return float(np.mean((model.predict(X[data.test]) - y[data.test]) ** 2))
