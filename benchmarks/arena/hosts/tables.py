"""Twelve regression problems: six that the samplers were developed on, and six held out."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.inputs import problem_table
from roids.data.problems.synthetic import with_outliers
from roids.data.split import frozen_generator
from roids.data.table import Table

DEVELOPMENT = ("friedman1", "friedman3", "pagie", "kotanchek", "concrete", "yacht")
HELD_OUT = ("friedman2", "unwrapped-ball", "ripple", "airfoil", "enh", "housing")

Floats = NDArray[np.float64]

_N_TEST = 1000
_TRAINING_SHARE = 0.7
# The number of inputs, their range, and the target.
_FORMULAS: dict[str, tuple[int, tuple[float, float], Callable[..., Any]]] = {
    "pagie": (2, (-5, 5), lambda x, y: x**4 / (1 + x**4) + y**4 / (1 + y**4)),
    "kotanchek": (2, (0.3, 4), lambda x, y: np.exp(-((x - 1) ** 2)) / (1.2 + (y - 2.5) ** 2)),
    "unwrapped-ball": (5, (0.05, 6.05), lambda *xs: 10 / (5 + sum((x - 3) ** 2 for x in xs))),
    "ripple": (2, (0.05, 6.05), lambda x, y: (x - 3) * (y - 3) + 2 * np.sin((x - 4) * (y - 4))),
}


def table_of(name: str, outliers: float, seed: int, most_cases: int) -> Table:
    """Standardised by the clean training cases, which come first. The test cases stay clean."""
    X, y = _drawn(name, seed, most_cases + _N_TEST)
    n_cases = min(most_cases, int(_TRAINING_SHARE * len(y)))
    order = frozen_generator("split", seed).permutation(len(y))
    X, y = X[order], y[order]
    X = (X - X[:n_cases].mean(axis=0)) / X[:n_cases].std(axis=0)
    y = (y - y[:n_cases].mean()) / y[:n_cases].std()
    table = replace(Table.from_arrays(X, y), n_test=len(y) - n_cases)
    return with_outliers(table, seed, outliers) if outliers else table


def _drawn(name: str, seed: int, n_rows: int) -> tuple[Floats, Floats]:
    if name in _FORMULAS:
        n_inputs, (low, high), target = _FORMULAS[name]
        X = frozen_generator("inputs", seed).uniform(low, high, (n_rows, n_inputs))
        return X, target(*X.T)
    if not name.startswith("friedman"):
        return _real(name)
    parts = [problem_table(name, f"{seed}:{part}") for part in range(n_rows // 200 + 1)]
    X, y = np.vstack([each.X for each in parts]), np.hstack([each.y for each in parts])
    return X[:n_rows], y[:n_rows]


@functools.cache
def _real(name: str) -> tuple[Floats, Floats]:
    table = problem_table(name, 0)
    return table.X, table.y
