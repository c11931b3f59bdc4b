"""Which of a file's columns are fit to be features."""

import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from roids.data.files.messages import FileWarning, quoted

if TYPE_CHECKING:
    from roids.data.files.frame import Frame

# What pandas and readr call an index column after reading it back.
_SAVED_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1")
_ROW_LABEL = re.compile(
    r"#|no\.?|nr\.?|id|idx|index|obs|row([ _]?(names?|number|id|no))?|.*[ _]id", re.IGNORECASE
)


def reason_to_leave_out(frame: "Frame", index: int) -> FileWarning | None:
    column = frame.columns[index]
    name = quoted(column.name)
    if (index == 0 and index in frame.unnamed) or _SAVED_INDEX.fullmatch(column.name):
        return FileWarning(
            "index_column",
            f"Left out column {index + 1}, as an index of rows. If it is a feature, name it.",
        )
    if index in frame.unnamed:
        return FileWarning(
            "unnamed_column",
            f"Left out column {index + 1}, which has no name. If it is a feature, name it.",
        )
    text = column.is_text & frame.is_data
    n_texts, n_rows = np.count_nonzero(text), np.count_nonzero(frame.is_data)
    n_numbers = np.count_nonzero(~np.isnan(column.values) & frame.is_data)
    if n_texts > n_numbers:
        first = int(text.argmax())
        return FileWarning(
            "text_column",
            f"Left out column {name}, which holds text such as {quoted(column.cells.at(first))} "
            f"in row {frame.first_row + first}. To use it, write it as plain numbers.",
        )
    if 2 * (n_numbers + n_texts) < n_rows:
        return FileWarning(
            "sparse_column",
            f"Left out column {name}, which has no value in {n_rows - n_numbers - n_texts:,} of "
            f"{n_rows:,} rows. To use it, fill it in or remove those rows.",
        )
    if _ROW_LABEL.fullmatch(column.name) and _are_labels(column.values[frame.is_data]):
        return FileWarning(
            "index_column",
            f"Left out column {name}, which numbers the rows. If it is a feature, rename it.",
        )
    return None


def counter_warnings(frame: "Frame", index: int) -> list[FileWarning]:
    """A column of 0, 1, 2, … may be time or may be row numbers, so it stays, with a warning."""
    column = frame.columns[index]
    if column.values[frame.is_data.argmax()] not in (0, 1):
        return []
    if not (np.diff(column.values[frame.is_data]) == 1).all():
        return []
    detail = (
        f"Column {quoted(column.name)} counts up by one from row to row, and was kept as a "
        "feature. If it only numbers the rows, drop it."
    )
    return [FileWarning("counting_column", detail)]


def _are_labels(values: NDArray[np.float64]) -> bool:
    return bool((values == np.floor(values)).all()) and len(np.unique(values)) == len(values)
