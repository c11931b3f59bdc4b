"""Rows that are not independent: replicates, and the rows of one subject, batch or site.

Groups are numbered from 0 in the order of their first rows.
"""

from typing import Any

import numpy as np

from roids.data.table import Indices, Table
from roids.errors import InvalidInputError

_NO_LABEL = {"", "None", "nan", "NaT", "<NA>"}
_FEW_COMBINATIONS = 12


def group_numbers(labels: Any, n_rows: int) -> Indices:
    """From labels of any kind. A row with no label is a group of its own."""
    cells = np.asarray(labels, dtype=object)
    if cells.shape != (n_rows,) or any(isinstance(cell, list | dict) for cell in cells):
        raise InvalidInputError(
            "invalid_data", f"groups must be a flat list with one label for each of {n_rows} rows."
        )
    numbers: dict[object, int] = {}
    keys = (object() if str(cell) in _NO_LABEL else cell for cell in cells.tolist())
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def conditions(table: Table) -> Indices:
    """Rows with equal inputs are replicates of one *condition*. `X_test` is left out.

    Where rows differ only by one label, or by a few combinations of labels, there is nothing
    between the conditions to predict. Then each row is one of its own.
    """
    n_rows = len(table.y) - table.n_test
    numbers, tied = np.zeros(n_rows, np.int64), np.arange(n_rows)
    is_numeric, most_labels = False, _FEW_COMBINATIONS
    for column, values in zip(table.described_columns(), table.X[:n_rows].T, strict=True):
        if column.kind == "unused" or not len(tied):
            continue
        distinct, codes = np.unique(values[tied], return_inverse=True)
        is_numeric |= column.kind != "category" and len(distinct) > 2
        most_labels = max(most_labels, len(distinct))
        pairs = numbers[tied] * len(distinct) + codes
        _, first, codes, counts = np.unique(
            pairs, return_index=True, return_inverse=True, return_counts=True
        )
        numbers[tied], tied = tied[first][codes], tied[counts[codes] > 1]
    numbers = _in_order(numbers)
    return numbers if is_numeric or numbers.max() >= most_labels else np.arange(n_rows)


def kept_together(replicates: Indices, given: Indices | None) -> Indices:
    """The groups that no split may part: the user's own, joined by the replicates that they share.

    Subjects that were all measured at the same times would be joined into one. Then the user's own
    groups stay as they are, and the question is how well a new subject is predicted.
    """
    if given is None:
        return replicates
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    given = _in_order(given)
    size = int(given.max() + replicates.max() + 2)
    links = coo_array((np.ones(len(given)), (given, size - 1 - replicates)), (size, size))
    joined = _in_order(connected_components(links, directed=False)[1][given])
    is_chained = 2 * np.bincount(joined).max() > len(joined)
    return given if is_chained else joined


def _in_order(numbers: Indices) -> Indices:
    _, first, codes = np.unique(numbers, return_index=True, return_inverse=True)
    return np.asarray(first.argsort().argsort()[codes], np.int64)
