"""Warnings, and the phrases that they share with errors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.errors import InvalidInputError, shortened

_MOST_LISTED = 8


@dataclass(frozen=True)
class FileWarning:
    """Something that was left out or assumed. `code` is stable, and `detail` says what was done."""

    code: str
    detail: str


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def listed_names(names: Sequence[str]) -> str:
    return _listed([quoted(name) for name in names[:_MOST_LISTED]], len(names))


def listed_rows(rows: NDArray[np.int64]) -> str:
    numbers = _listed([str(row) for row in rows[:_MOST_LISTED]], len(rows))
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}"


def unreadable(kind: str) -> InvalidInputError:
    return InvalidInputError(
        "unreadable_file",
        f"The file starts like {kind}, but is damaged or of another kind. "
        "Save it again as CSV, xlsx or Parquet.",
    )


def _listed(first: list[str], count: int) -> str:
    return ", ".join(first) + (f" and {count - len(first):,} more" if count > len(first) else "")
