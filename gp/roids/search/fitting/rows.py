"""The rows that a fit looks at, and their weights."""

import numpy as np

from roids.data.split import frozen_generator
from roids.data.table import Indices, Table
from roids.search.fitting.noise import Floats


def some_rows(rows: Indices, most: int, seed: int | str) -> Indices:
    if len(rows) <= most:
        return rows
    return np.sort(frozen_generator("some rows", seed).permutation(rows)[:most])


def root_weights(table: Table, rows: Indices) -> Floats:
    return np.ones(rows.shape) if table.weights is None else np.sqrt(table.weights[rows])
