"""The paper's synthetic problems (Section 5.1): 100 training and 100 test rows, without noise."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import frozen_generator
from roids.data.table import Table
from roids.sampling.settings import share_of

N_ROWS = 100
OUTLIER_SHARE = 0.05
_OUTLIER_SPREAD = 4.0  # In standard deviations of the clean targets.

_CIRCUIT_RANGES = ((0, 100), (40 * np.pi, 560 * np.pi), (0, 1), (1, 11))


def nguyen6_even(seed: int | str) -> Table:
    return _nguyen6(np.linspace(-1, 1, N_ROWS))


def nguyen6_uneven(seed: int | str) -> Table:
    sparse = np.linspace(-1, 0, N_ROWS // 10, endpoint=False)
    return _nguyen6(np.concatenate([sparse, np.linspace(0, 1, N_ROWS - len(sparse))]))


def friedman1(seed: int | str) -> Table:
    def target(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats) -> Floats:
        return np.asarray(10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e)

    return _uniform(((0, 1),) * 5, target, seed)


def friedman2(seed: int | str) -> Table:
    return _uniform(_CIRCUIT_RANGES, lambda r, *rest: np.hypot(r, _reactance(*rest)), seed)


def friedman3(seed: int | str) -> Table:
    return _uniform(_CIRCUIT_RANGES, lambda r, *rest: np.arctan(_reactance(*rest) / r), seed)


def with_outliers(table: Table, seed: int | str, share: float = OUTLIER_SHARE) -> Table:
    """Add large Gaussian noise to a share of the targets, but none in the table's own test set."""
    n_rows = len(table.y) - table.n_test
    generator = frozen_generator("outliers", seed)
    rows = generator.permutation(n_rows)[: int(share_of(share, n_rows))]
    y = table.y.copy()
    y[rows] += generator.normal(0, _OUTLIER_SPREAD * y[:n_rows].std(), len(rows))
    return replace(table, y=y)


def _nguyen6(training_points: Floats) -> Table:
    x = np.concatenate([training_points, np.linspace(-1, 1, N_ROWS)])
    return _table(x[:, None], np.sin(x) + np.sin(x + x**2))


def _reactance(frequency: Floats, inductance: Floats, capacitance: Floats) -> Floats:
    return frequency * inductance - 1 / (frequency * capacitance)


def _uniform(
    ranges: tuple[tuple[float, float], ...], target: Callable[..., Floats], seed: int | str
) -> Table:
    low, high = np.array(ranges).T
    X = frozen_generator("inputs", seed).uniform(low, high, (2 * N_ROWS, len(ranges)))
    return _table(X, target(*X.T))


def _table(X: Floats, y: Floats) -> Table:
    return Table.from_arrays(X[:N_ROWS], y[:N_ROWS], X_test=X[N_ROWS:], y_test=y[N_ROWS:])
