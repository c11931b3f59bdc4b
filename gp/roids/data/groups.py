"""Rows that are not independent of each other: replicates, and those of one subject or batch."""

from typing import Any

import numpy as np

from roids.data.table import Indices
from roids.errors import InvalidInputError


def group_numbers(labels: Any, n_rows: int) -> Indices:
    """A number for each row, from labels of any kind. A row with no label is a group of its own."""
    cells = np.asarray(labels, dtype=object)
    if cells.shape != (n_rows,):
        raise InvalidInputError(
            "invalid_data",
            f"groups must be a flat list with a label for each of the {n_rows} rows.",
        )
    numbers: dict[object, int] = {}
    keys = (object() if str(cell) in _NO_LABEL else cell for cell in cells.tolist())
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


_NO_LABEL = {"", "None", "nan", "NaT", "<NA>"}
