"""The data of the accuracy benchmarks. Test rows are never corrupted."""

import os
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy import unseen
from benchmarks.inputs import problem_table
from roids.data.problems.synthetic import with_outliers
from roids.data.split import Dataset, frozen_generator, split
from roids.data.table import Table

# Develop on others, such as ROIDS_BENCHMARK_SEEDS=2000:2010, so that the reported ones stay fresh.
SEEDS = range(*map(int, os.environ.get("ROIDS_BENCHMARK_SEEDS", "5000:5004").split(":")))
FORMULAS = ("nguyen6-even", "nguyen6-uneven", "friedman1", "friedman2", "friedman3")


@dataclass(frozen=True)
class Case:
    """A problem with a share of outliers, and noise on every target in units of its deviation."""

    problem: str
    outliers: float = 0.0
    noise: float = 0.0

    @property
    def label(self) -> str:
        outliers = f", {self.outliers:.0%} outliers" if self.outliers else ""
        return self.problem + outliers + (", noise" if self.noise else "")

    def dataset(self, seed: int) -> Dataset:
        data = split(self.clean_table(seed), seed)
        table, seen = data.table, np.sort(np.concatenate([data.train, data.validation]))
        own = Table(table.X[seen], table.y[seen], table.feature_names)
        unit = Case(self.problem.removesuffix("-outliers")).clean_table(seed).y[seen].std()
        noise = frozen_generator("noise", seed).normal(0, self.noise * unit, len(seen))
        y = table.y.copy()
        y[seen] = with_outliers(own, seed, self.outliers).y + noise
        return replace(data, table=replace(table, y=y))

    def clean_table(self, seed: int) -> Table:
        if self.problem in unseen.NAMES:
            return unseen.table_of(self.problem, seed)
        kind, _, number = self.problem.partition(" ")
        if kind == "linear":
            return _nearly_linear(int(number), seed)
        return _large(int(number), seed) if kind == "large" else problem_table(self.problem, seed)


WITH_OUTLIERS = tuple(Case(f"{name}-outliers") for name in FORMULAS)


def _nearly_linear(n_features: int, seed: int) -> Table:
    """300 rows of correlated features. Noise is a fifth of the variance, and the bend far less."""
    generator = frozen_generator("linear", seed)
    mixing = np.eye(n_features) + 0.3 * generator.normal(size=(n_features, n_features))
    X = generator.normal(size=(1300, n_features)) @ mixing
    y = X @ generator.normal(size=n_features)
    y += y.std() * (0.05 * np.sin(X[:, 0]) + 0.5 * generator.normal(size=len(y)))
    return _with_test_rows(X, y, 300)


def _large(n_rows: int, seed: int) -> Table:
    """friedman1 with five idle columns."""
    X = frozen_generator("large", seed).random_sample((n_rows + 5000, 10))
    y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + X[:, 3:5] @ [10, 5]
    return _with_test_rows(X, y, n_rows)


def _with_test_rows(X: NDArray[np.float64], y: NDArray[np.float64], n_rows: int) -> Table:
    return Table.from_arrays(X[:n_rows], y[:n_rows], X_test=X[n_rows:], y_test=y[n_rows:])
