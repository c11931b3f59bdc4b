"""A file as a table to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from roids.data.files.features import counter_warnings, reason_to_leave_out
from roids.data.files.limits import DEFAULT_LIMITS, FileLimits
from roids.data.files.messages import FileWarning, quoted
from roids.data.files.naming import duplicate_column, find_column
from roids.data.table import LARGEST_TARGET, LEAST_ROWS, Table
from roids.errors import InvalidInputError

if TYPE_CHECKING:
    from roids.data.files.frame import Frame


@dataclass(frozen=True)
class FileTable:
    """`file_rows` has the number of each of the table's rows in the file, from 1."""

    table: Table
    target: str
    file_rows: NDArray[np.int64]
    warnings: tuple[FileWarning, ...]


def read_table(
    content: bytes,
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    limits: FileLimits = DEFAULT_LIMITS,
) -> FileTable:
    """`target` and `drop` hold names in any case, or positions from 1. Raises InvalidInputError."""
    # Arrow and openpyxl are slow to import, and most processes never read a file.
    from roids.data.files.frame import read_frame

    frame = read_frame(content, limits)
    names = [column.name for column in frame.columns]
    dropped = {find_column(name, names, by_position=True) for name in drop}
    target_index = _target(frame, target, dropped)
    features, warnings = _features(frame, dropped | {target_index})
    _check_names(names, sorted([*features, target_index]))
    kept, row_warnings = _rows(frame, [*features, target_index])
    X = frame.matrix(features, kept)
    y = frame.columns[target_index].values[kept]
    table = Table(X, y, tuple(names[index] for index in features))
    warnings = [*frame.warnings, *warnings, *frame.columns[target_index].warnings, *row_warnings]
    return FileTable(table, names[target_index], frame.file_rows(kept), tuple(warnings))


def _target(frame: "Frame", wanted: str | None, dropped: set[int]) -> int:
    names = [column.name for column in frame.columns]
    if wanted is None:
        index = max(set(range(len(names))) - dropped - frame.unnamed, default=len(names) - 1)
    else:
        index = find_column(wanted, names, by_position=True)
    column = frame.columns[index]
    if index in dropped:
        raise InvalidInputError(
            "invalid_target",
            f"Column {quoted(column.name)} is both the target and dropped. Choose one of the two.",
        )
    frame.check_numbers(column, "Mend or empty the cell, or name another column as the target.")
    if np.isnan(column.values).all():
        raise InvalidInputError(
            "invalid_target",
            f"The target, column {quoted(column.name)}, has no values. Name another as the target.",
        )
    if (huge := np.abs(column.values) > LARGEST_TARGET).any():
        raise InvalidInputError(
            "invalid_target",
            f"{frame.place(column, huge)} is beyond ±{LARGEST_TARGET:g}, where squared errors "
            "overflow. Use a larger unit, or take logarithms.",
        )
    return index


def _features(frame: "Frame", taken: set[int]) -> tuple[list[int], list[FileWarning]]:
    features, warnings = [], []
    for index, column in enumerate(frame.columns):
        if index in taken:
            continue
        if reason := reason_to_leave_out(frame, index):
            warnings.append(reason)
            continue
        frame.check_numbers(column, "Mend or empty the cell, or drop the column.")
        features.append(index)
        warnings += column.warnings + counter_warnings(frame, index)
    if not features:
        cause = warnings[0].detail if warnings else "Give it at least two columns of numbers."
        raise InvalidInputError(
            "no_features", f"The file has no column to use beside the target. {cause}"
        )
    return features, warnings


def _check_names(names: list[str], used: list[int]) -> None:
    seen: dict[str, int] = {}
    for index in used:
        if (first := seen.setdefault(names[index], index)) != index:
            raise duplicate_column(names[index], first, index)


def _rows(frame: "Frame", used: list[int]) -> tuple[NDArray[np.bool_], list[FileWarning]]:
    columns = [frame.columns[index] for index in used]
    gaps, where = frame.gaps(columns)
    kept = frame.is_data & ~gaps
    warnings = []
    if gaps.any():
        detail = f"Left out {where}. To keep a row, fill in its cell or drop the column."
        warnings.append(FileWarning("missing_values", detail))
    if (n_rows := np.count_nonzero(kept)) < LEAST_ROWS:
        way_out = warnings[0].detail if warnings else "Add more."
        raise InvalidInputError(
            "too_few_rows",
            f"A run needs at least {LEAST_ROWS} complete rows; the file has {n_rows}. {way_out}",
        )
    last = len(kept) - 1 - int(kept[::-1].argmax())
    if all(_is_total(column.values, last) for column in columns):
        detail = (
            f"Row {frame.first_row + last} is the sum of the rows above it, and was kept. "
            "If it is a row of totals, remove it."
        )
        warnings.append(FileWarning("possible_totals", detail))
    return kept, warnings


def _is_total(values: NDArray[np.float64], last: int) -> bool:
    with np.errstate(all="ignore"):
        return bool(values[last] and np.isclose(np.nansum(values[:last]), values[last], 1e-4, 0))
