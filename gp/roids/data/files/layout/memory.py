"""A DataFrame, an array or a list of rows as a frame, so that it is read by the rules for files."""

import datetime
import enum
import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from roids.data.files.cells.grid import Cells, duration_cells
from roids.data.files.cells.numbers import parse_columns
from roids.data.files.layout.frame import Frame
from roids.data.files.limits import DEFAULT_LIMITS
from roids.errors import InvalidInputError


class CellTypeError(InvalidInputError, TypeError):
    """A cell holds an object that no table does. NumPy raises TypeError there."""


def columns_of(X: Any, name: str) -> list[Cells]:
    """Raises InvalidInputError."""
    if hasattr(X, "iloc") and np.ndim(X) == 2:
        columns = [X.iloc[:, position] for position in range(X.shape[1])]
    elif hasattr(X, "columns"):
        columns = [X[label] for label in getattr(X, "column_names", X.columns)]
    else:
        rows = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
        if rows.ndim != 2:
            raise InvalidInputError(
                "invalid_data", f"{name} is no table. Give a list of rows, all of the same length."
            )
        DEFAULT_LIMITS.check_cells(0, rows.shape[1])
        columns = list(rows.T)
    if not columns or not len(columns[0]):
        raise InvalidInputError("invalid_data", f"{name} is empty. Give a list of rows.")
    return [cells_of(column, name) for column in columns]


def cells_of(column: Any, name: str) -> Cells:
    are_labels = str(getattr(column, "dtype", "")).lower().startswith(("categor", "enum"))
    values = np.asarray(column, object if are_labels or isinstance(column, list | tuple) else None)
    if values.ndim != 1:
        raise InvalidInputError("invalid_data", f"{name} must have one value for each row.")
    if values.dtype.kind == "m":
        return duration_cells(values)
    if values.dtype.kind in "fiu":
        return Cells(pa.nulls(len(values), pa.string()), values.astype(np.float64))
    if values.dtype.kind == "M":
        values = np.datetime_as_string(values, "us")
    cells = values.tolist()
    if set(map(type, cells)) <= {str, type(None)}:
        return Cells(_texts(cells), None, are_labels)
    read = [_read(cell, name) for cell in cells]
    stored = np.array([each if isinstance(each, float) else np.nan for each in read])
    return Cells(
        _texts([each if isinstance(each, str) else None for each in read]), stored, are_labels
    )


def stacked(upper: Cells, lower: Cells) -> Cells:
    def stored(cells: Cells) -> NDArray[np.float64]:
        return np.full(len(cells.text), np.nan) if cells.stored is None else cells.stored

    text = pa.concat_arrays([upper.text, lower.text])
    return upper._replace(text=text, stored=np.concatenate([stored(upper), stored(lower)]))


def frame_of(names: Sequence[str], columns: list[Cells]) -> Frame:
    """Its rows are numbered from 0."""
    parsed = parse_columns(list(names), columns, 0, ",")
    return Frame(parsed, set(), 0, np.ones(len(columns[0].text), bool), [])


def _texts(cells: list[str | None]) -> Any:
    try:
        return pa.array(cells, pa.string())
    except UnicodeError:
        raise InvalidInputError("invalid_data", "A cell's text is not valid Unicode.") from None


def _read(cell: Any, name: str) -> float | str | None:
    if isinstance(cell, enum.Enum):
        cell = cell.value
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return float(np.timedelta64(cell) / np.timedelta64(1, "D"))
    if isinstance(cell, numbers.Real | Decimal):
        try:
            return float(cell)
        except OverflowError:
            return np.inf
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, dict | list | tuple | set | complex | np.ndarray):
        raise CellTypeError(
            "invalid_data",
            f"{name} holds a {type(cell).__name__}. Each cell of this argument must be a string, "
            "a real number, a boolean or a date.",
        )
    return str(cell)  # Such as pandas' NA, Period and Interval.
