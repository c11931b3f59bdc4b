"""A file as rows to predict for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.files.limits import DEFAULT_LIMITS, FileLimits
from roids.data.files.messages import FileWarning, quoted
from roids.data.files.naming import find_column
from roids.errors import InvalidInputError


@dataclass(frozen=True)
class FileFeatures:
    """`X` is (rows, names). A row that lacks a needed value is NaN throughout."""

    X: NDArray[np.float64]
    file_rows: NDArray[np.int64]
    warnings: tuple[FileWarning, ...]


def read_features(
    content: bytes, names: Sequence[str], *, limits: FileLimits = DEFAULT_LIMITS
) -> FileFeatures:
    """The columns called `names`, in that order and in any case. Raises InvalidInputError."""
    # Arrow and openpyxl are slow to import, and most processes never read a file.
    from roids.data.files.frame import read_frame

    frame = read_frame(content, limits)
    file_names = [column.name for column in frame.columns]
    indices = [find_column(name, file_names, by_position=False) for name in names]
    seen: dict[int, str] = {}
    for index, name in zip(indices, names, strict=True):
        if (other := seen.setdefault(index, name)) != name:
            raise InvalidInputError(
                "unknown_column",
                f"The file has one column for both {quoted(other)} and {quoted(name)}. "
                "Give each its own, named in the same letter case.",
            )
    columns = [frame.columns[index] for index in indices]
    warnings = list(frame.warnings)
    for column in columns:
        frame.check_numbers(column, "Mend or empty the cell.")
        warnings += column.warnings
    X = frame.matrix(indices, frame.is_data)
    gaps, where = frame.gaps(columns)
    if gaps.any():
        X[gaps[frame.is_data]] = np.nan
        detail = f"There is no prediction for {where}. Fill in the cells to get one."
        warnings.append(FileWarning("missing_values", detail))
    return FileFeatures(X, frame.file_rows(frame.is_data), tuple(warnings))
