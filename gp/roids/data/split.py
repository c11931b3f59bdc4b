"""Splitting a table into training, validation and test rows. The seed alone fixes the split."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from roids.data.encoding import Encoding
from roids.data.groups import conditions, kept_together
from roids.data.preprocessing.inputs import encoded
from roids.data.preprocessing.replicates import averaged
from roids.data.table import Indices, Table
from roids.errors import InvalidInputError
from roids.sampling.settings import share_of
from roids.streams import stream_for

# "groups" keeps replicates together, and the table's own groups. "rows" parts them.
SplitBy = Literal["groups", "rows"]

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
    by: SplitBy
    conditions: Indices  # A number for each row, which replicates share. `X_test` has none.
    groups: Indices  # The same for the rows that stay on one side of every split.

    @property
    def fitted(self) -> Indices:
        """The rows that a formula may learn from."""
        return np.sort(np.concatenate([self.train, self.validation]))

    @cached_property
    def averaged(self) -> "Dataset":
        """With one row for the replicates of each condition that may be fitted."""
        if (found := averaged(self.table, self.fitted, self.conditions)) is None:
            return self
        table, rows = found
        is_validation = np.isin(rows, self.validation)
        if not 0 < 2 * is_validation.sum() < len(rows):  # The groups share their conditions.
            is_validation = np.arange(len(rows)) % round(1 / VALIDATION_FRACTION) == 2
        return replace(
            self, table=table, train=rows[~is_validation], validation=rows[is_validation]
        )

    def fold(self, seed: int | str, number: int, n_folds: int) -> "Dataset":
        """A split of a cross-validation. Each row is a test row in one, but none of `X_test`."""
        order = _shuffled(self.source, self.groups, frozen_generator("folds", seed))
        leaders = order[_starts(self.groups[order])]
        if self.source.classes:  # Dealt out by class, so that a rare one is in every fold.
            leaders = leaders[np.argsort(self.source.y[leaders], kind="stable")]
        is_test = np.isin(self.groups[order], self.groups[leaders[number::n_folds]])
        parts = order[is_test], order[~is_test]
        return _dataset(self.source, *parts, self.by, self.conditions, self.groups)


def frozen_generator(purpose: str, seed: int | str) -> np.random.RandomState:
    """NumPy's legacy generator: the only one whose draws it promises to keep across versions."""
    return np.random.RandomState(divmod(int(stream_for(purpose, seed)), 2**32))


def some_rows(rows: Indices, most: int, seed: int | str = 0) -> Indices:
    if len(rows) <= most:
        return rows
    return np.sort(frozen_generator("some rows", seed).permutation(rows)[:most])


def split(
    table: Table,
    seed: int | str,
    test_fraction: float | None = None,
    by: SplitBy = "groups",
    formula: str | None = None,
) -> Dataset:
    """`formula` is the user's own form, if that is to be fitted. Raises InvalidInputError."""
    n_rows = len(table.y) - table.n_test
    replicates = conditions(table) if by == "groups" else np.arange(n_rows)
    if table.groups is not None and (by == "rows" or not np.ptp(table.groups)):
        cause = 'split is "rows"' if by == "rows" else "All rows are in one group"
        raise InvalidInputError(
            "invalid_data", f"{cause}, so no group can be held out. Leave the groups out."
        )
    groups = kept_together(replicates, table.groups)
    order = _shuffled(table, groups, frozen_generator("split", seed))
    test, rest = _parted(order, groups, _held_out(table, len(order), test_fraction))
    if len(rest) < _LEAST_ROWS_KEPT:
        test, rest = order[:0], order
    if table.n_test:
        test = np.arange(n_rows, len(table.y))
    return _dataset(table, test, rest, by, replicates, groups, formula or "")


def _shuffled(table: Table, groups: Indices, random: np.random.RandomState) -> Indices:
    """Group by group, without the rows of weight 0."""
    places = np.empty(groups.max() + 1, np.int64)
    places[random.permutation(len(places))] = np.arange(len(places))
    order = np.argsort(places[groups], kind="stable")
    return (order if table.weights is None else order[table.weights[order] > 0]).astype(np.int64)


def _starts(groups: Indices) -> Indices:
    return np.flatnonzero(np.diff(groups, prepend=-1))


def _parted(order: Indices, groups: Indices, count: int) -> tuple[Indices, Indices]:
    """The first groups, with about `count` rows, and the rest. A far larger one is passed over."""
    sizes = np.bincount(groups[order])[groups[order]]
    order = order[np.argsort(sizes > max(2 * count, sizes.min()), kind="stable")]
    cuts = _starts(groups[order])[1:]
    cut = cuts[np.abs(cuts - count).argmin()] if count and len(cuts) else 0
    return order[:cut], order[cut:]


def _dataset(
    source: Table,
    test: Indices,
    rest: Indices,
    by: SplitBy,
    replicates: Indices,
    groups: Indices,
    formula: str = "",
) -> Dataset:
    count = max(1, int(share_of(VALIDATION_FRACTION, len(rest))))
    validation, train = _parted(rest, groups, count)
    if not len(validation) or len(train) < 2:  # There is but one group to learn from.
        validation, train = np.split(frozen_generator("validation", 0).permutation(rest), [count])
    table = source
    # A yes/no row whose weight is a whole number stands for so many rows.
    if source.weights is not None and (not source.classes or (source.weights % 1).any()):
        weights = source.weights / source.weights.max()
        table = replace(source, weights=weights / weights[rest].mean())
    table, encoding = encoded(table, np.sort(rest), formula)
    parts = np.sort(train), np.sort(validation), np.sort(test)
    return Dataset(table, *parts, encoding, source, by, replicates, groups)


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
