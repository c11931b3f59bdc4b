"""The names of a DataFrame's columns, and whether they say anything."""

import enum
import re
from collections.abc import Sequence
from typing import Any

import numpy as np


def names_of(X: Any) -> list[str] | None:
    """None for an array, and for a DataFrame whose columns are only numbered."""
    labels = getattr(X, "column_names", None) if hasattr(X, "schema") else None
    labels = list(labels or getattr(X, "columns", ()))
    if all(isinstance(label, int | np.integer) and label == at for at, label in enumerate(labels)):
        return None
    return [name_of(label) for label in labels]


def name_of(label: Any) -> str:
    if isinstance(label, enum.Enum):
        return label.value if isinstance(label.value, str) else label.name
    return str(label)


def are_made_up(names: Sequence[str]) -> bool:
    """Whether they are those that columns without names get."""
    return all(re.fullmatch(r"(x|column_)\d+", name) for name in names)


def as_numbers(X: Any) -> Any:
    """`X` as an array if it holds finite numbers and nothing else, and otherwise None."""
    kinds = getattr(X, "dtypes", ())
    if any(getattr(kind, "kind", "O") not in "fiu" for kind in np.ravel(kinds)):
        return None
    try:
        array = np.asarray(X)
    except ValueError:
        return None
    return array if array.dtype.kind in "fiub" and np.isfinite(array).all() else None
