"""Splitting a table into training, validation and test rows. The seed alone fixes the split."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.table import Table
from roids.errors import InvalidInputError
from roids.sampling.settings import share_of
from roids.streams import stream_for

TEST_FRACTION = 0.15
VALIDATION_FRACTION = 0.15
_LEAST_ROWS_KEPT = 3


@dataclass(frozen=True)
class Dataset:
    """A table, and the sorted positions of its rows in each part. Case i is row `train[i]`."""

    table: Table
    train: NDArray[np.int64]
    validation: NDArray[np.int64]
    test: NDArray[np.int64]


def frozen_generator(purpose: str, seed: int | str) -> np.random.RandomState:
    """NumPy's legacy generator: the only one whose draws it promises to keep across versions."""
    return np.random.RandomState(divmod(int(stream_for(purpose, seed)), 2**32))


def split(table: Table, seed: int | str, test_fraction: float | None = None) -> Dataset:
    """Raises InvalidInputError."""
    n_rows = len(table.y) - table.n_test
    n_held_out = _held_out(table, test_fraction)
    n_validation = max(1, int(share_of(VALIDATION_FRACTION, n_rows - n_held_out)))
    order = frozen_generator("split", seed).permutation(n_rows).astype(np.int64)
    test, validation, train = np.split(order, [n_held_out, n_held_out + n_validation])
    if table.n_test:
        test = np.arange(n_rows, len(table.y))
    return Dataset(table, np.sort(train), np.sort(validation), np.sort(test))


def _held_out(table: Table, test_fraction: float | None) -> int:
    if table.n_test:
        if test_fraction is not None:
            raise InvalidInputError(
                "invalid_data", "The data has a test set of its own. Leave test_fraction out."
            )
        return 0
    fraction = TEST_FRACTION if test_fraction is None else test_fraction
    if not 0 <= fraction < 1:
        raise InvalidInputError("invalid_data", "test_fraction must be at least 0 and under 1.")
    count = math.ceil(share_of(fraction, len(table.y)))
    if len(table.y) - count < _LEAST_ROWS_KEPT:
        raise InvalidInputError(
            "too_few_rows",
            f"test_fraction holds out {count} of {len(table.y)} rows, but training and validation "
            f"need at least {_LEAST_ROWS_KEPT}. Lower it.",
        )
    return count
