"""Splitting a table into training, validation and test rows. The seed alone fixes the split."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from roids.data.encoding import Encoding
from roids.data.inputs import encoded
from roids.data.table import Indices, Table
from roids.errors import InvalidInputError
from roids.sampling.settings import share_of
from roids.streams import stream_for

TEST_FRACTION = 0.15
VALIDATION_FRACTION = 0.15
_LEAST_ROWS_KEPT = 3


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table, and the sorted positions of its rows in each part. Case i is row `train[i]`.

    `table` has a formula's inputs for columns, and `encoding` made them from those of `source`.
    """

    table: Table
    train: NDArray[np.int64]
    validation: NDArray[np.int64]
    test: NDArray[np.int64]
    encoding: Encoding
    source: Table

    @property
    def fitted(self) -> Indices:
        """The rows that a formula may learn from."""
        return np.sort(np.concatenate([self.train, self.validation]))


def frozen_generator(purpose: str, seed: int | str) -> np.random.RandomState:
    """NumPy's legacy generator: the only one whose draws it promises to keep across versions."""
    return np.random.RandomState(divmod(int(stream_for(purpose, seed)), 2**32))


def split(table: Table, seed: int | str, test_fraction: float | None = None) -> Dataset:
    """Raises InvalidInputError."""
    order = _shuffled(table, seed, "split")
    test, rest = np.split(order, [_held_out(table, len(order), test_fraction)])
    if table.n_test:
        test = np.arange(len(table.y) - table.n_test, len(table.y))
    return _dataset(table, test, rest)


def fold(table: Table, seed: int | str, number: int, n_folds: int) -> Dataset:
    """One split of a cross-validation. Each row is a test row in one, except those of `X_test`."""
    order = _shuffled(table, seed, "folds")
    # Dealt out by class, so that a rare one is in every fold.
    dealt = order[np.argsort(table.y[order], kind="stable")] if table.classes else order
    test = dealt[number::n_folds]
    return _dataset(table, test, order[~np.isin(order, test)])


def _shuffled(table: Table, seed: int | str, purpose: str) -> Indices:
    order = frozen_generator(purpose, seed).permutation(len(table.y) - table.n_test)
    return (order if table.weights is None else order[table.weights[order] > 0]).astype(np.int64)


def _dataset(source: Table, test: Indices, rest: Indices) -> Dataset:
    validation, train = np.split(rest, [max(1, int(share_of(VALIDATION_FRACTION, len(rest))))])
    table = source
    if source.weights is not None:
        weights = source.weights / source.weights.max()
        table = replace(source, weights=weights / weights[rest].mean())
    table, encoding = encoded(table, np.sort(rest))
    return Dataset(table, np.sort(train), np.sort(validation), np.sort(test), encoding, source)


def _held_out(table: Table, n_rows: int, test_fraction: float | None) -> int:
    if table.n_test:
        if test_fraction is not None:
            raise InvalidInputError(
                "invalid_data", "The data has a test set of its own. Leave test_fraction out."
            )
        return 0
    fraction = TEST_FRACTION if test_fraction is None else test_fraction
    if not 0 <= fraction < 1:
        raise InvalidInputError("invalid_data", "test_fraction must be at least 0 and under 1.")
    count = math.ceil(share_of(fraction, n_rows))
    if n_rows - count < _LEAST_ROWS_KEPT:
        raise InvalidInputError(
            "too_few_rows",
            f"test_fraction holds out {count} of {n_rows} rows, but training and validation "
            f"need at least {_LEAST_ROWS_KEPT}. Lower it.",
        )
    return count
