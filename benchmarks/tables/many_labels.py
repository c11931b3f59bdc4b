"""The time of a fit with a column of 10,000 labels, over that with a column of numbers."""

import time
import warnings
from typing import Any

import numpy as np

from benchmarks.measure import ratios, spread, table
from roids.sklearn import ROIDSRegressor

N_LABELS = 10_000
SEEDS = (1, 2, 3)


def run() -> str:
    _seconds(_table(200, 0, "numbers"), 0)  # Loads the kernels and the libraries.
    rows = []
    for n_rows in N_LABELS, 5 * N_LABELS:
        numbers, labels = (
            [_seconds(_table(n_rows, seed, kind), seed) for seed in SEEDS]
            for kind in ("numbers", "labels")
        )
        rows.append(
            [f"{n_rows:,}", spread(numbers), spread(labels), f"**{ratios(labels, numbers)}**"]
        )
    return table(["rows", "seconds with numbers", "seconds with labels", "labels ÷ numbers"], rows)


def _table(n_rows: int, seed: int, kind: str) -> tuple[Any, Any]:
    import pandas as pd

    generator = np.random.default_rng(seed)
    X, group = generator.uniform(1, 3, (n_rows, 3)), np.arange(n_rows) % N_LABELS
    effects = generator.normal(size=N_LABELS)[group]
    column = effects if kind == "numbers" else [f"customer {each}" for each in group]
    y = X[:, 0] * X[:, 1] + X[:, 2] + effects + generator.normal(size=n_rows)
    return pd.DataFrame(X, columns=list("abc")).assign(d=column), y


def _seconds(data: tuple[Any, Any], seed: int) -> float:
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        ROIDSRegressor(random_state=seed).fit(*data)
    return time.process_time() - started
