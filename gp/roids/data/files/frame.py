"""A file of any format as named columns, with the rows that hold data."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from roids.data.files import delimited, parquet, workbook
from roids.data.files.grid import Cells, Grid, Row, mask
from roids.data.files.layout import find_layout, skipped_rows
from roids.data.files.limits import FileLimits
from roids.data.files.messages import FileWarning, listed_names, listed_rows, quoted
from roids.data.files.numbers import Column, parse_columns
from roids.data.files.spelling import PADDING
from roids.errors import InvalidInputError

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Frame:
    """Every column has one value for each of the file's rows from `first_row` on."""

    columns: list[Column]
    unnamed: set[int]  # the columns that the header leaves blank
    first_row: int
    is_data: NDArray[np.bool_]
    warnings: list[FileWarning]

    def file_rows(self, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.flatnonzero(chosen).astype(np.int64, copy=False) + self.first_row

    def matrix(self, indices: list[int], chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The `chosen` rows of some columns, as a C-ordered (rows, columns) array."""
        rows = slice(None) if chosen.all() else chosen
        matrix = np.empty((len(indices), np.count_nonzero(chosen)))
        for values, index in zip(matrix, indices, strict=True):
            values[:] = self.columns[index].values[rows]
        return np.ascontiguousarray(matrix.T)

    def check_numbers(self, column: Column, way_out: str) -> None:
        """Refuse a column with a cell that is neither a finite number nor a gap."""
        if (text := column.is_text & self.is_data).any():
            cell = quoted(column.cells.at(int(text.argmax())))
            raise InvalidInputError(
                "not_a_number", f"{self.place(column, text)} holds {cell}, not a number. {way_out}"
            )
        if column.problem:
            raise column.problem
        if (infinite := np.isinf(column.values) & self.is_data).any():
            raise InvalidInputError(
                "not_finite", f"{self.place(column, infinite)} is infinite. {way_out}"
            )

    def place(self, column: Column, cells: NDArray[np.bool_]) -> str:
        """Where the first of `cells` is."""
        return f"Row {self.first_row + int(cells.argmax())}, column {quoted(column.name)}"

    def gaps(self, columns: list[Column]) -> tuple[NDArray[np.bool_], str]:
        """The rows of data that lack a value in `columns`, and a phrase that says where."""
        rows = np.zeros_like(self.is_data)
        names = []
        for column in columns:
            if (missing := np.isnan(column.values) & self.is_data).any():
                rows |= missing
                names.append(column.name)
        where = f"{listed_rows(self.file_rows(rows))}, with no value for {listed_names(names)}"
        return rows, where


def read_frame(content: bytes, limits: FileLimits) -> Frame:
    limits.check_bytes(len(content))
    if content.startswith(_OLD_OFFICE):
        raise InvalidInputError(
            "unreadable_file",
            "The file is an xls workbook, or has a password. Save it as xlsx or CSV, without one.",
        )
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\0" in content):
        names, columns = parquet.read_columns(content, limits)
        frame = _frame(names, columns, 1, Grid([]), [])
        # Parquet has no blank lines or notes: a row without numbers is still a case.
        return replace(frame, is_data=np.ones_like(frame.is_data), warnings=[])
    if content.startswith(b"PK\x03\x04"):
        grid, warnings = workbook.read_grid(content, limits)
    else:
        grid, warnings = delimited.read_grid(content, limits), []
    layout = find_layout(grid)
    columns = [column.between(layout.start, layout.stop) for column in grid.columns]
    return _frame(layout.names, columns, layout.start + 1, grid, warnings + layout.warnings)


def _frame(
    header: list[str] | None,
    cells: list[Cells],
    first_row: int,
    grid: Grid,
    warnings: list[FileWarning],
) -> Frame:
    given = header or [""] * len(cells)
    kept = [place for place, name in enumerate(given) if name or _filled(cells[place]).any()]
    if not kept or not len(cells[0].text):
        raise _no_rows()
    names = [given[place] or f"column_{position}" for position, place in enumerate(kept, 1)]
    columns = parse_columns(names, [cells[place] for place in kept], first_row, grid.separator)
    is_data, notes = _classify_rows(columns)
    if not is_data.any():
        raise _no_rows()
    if len(notes):
        first = Row(int(notes[0]), [column.cells.at(notes[0]) for column in columns])
        warnings = [*warnings, skipped_rows((notes + first_row).tolist(), first)]
    for place, row in grid.uneven.items():
        is_uneven = len(row) <= kept[-1] or any(map(str.strip, row[len(cells) :]))
        if is_uneven and 0 <= (index := place + 1 - first_row) < len(is_data) and is_data[index]:
            raise InvalidInputError(
                "uneven_row",
                f"Row {place + 1} has {len(row)} cells, but the table has {kept[-1] + 1} columns. "
                "Give it one cell for each, with NA for a gap, and quote any cell that holds "
                "the separator.",
            )
    unnamed = {index for index, place in enumerate(kept) if header and not header[place]}
    return Frame(columns, unnamed, first_row, is_data, warnings)


def _classify_rows(columns: list[Column]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Which rows are data, and the indices of those that are notes. The others are blank."""
    has_number = np.zeros(len(columns[0].values), bool)
    has_word = has_number.copy()
    n_numeric = 0
    for column in columns:
        is_number = ~np.isnan(column.values)
        has_number |= is_number
        if np.count_nonzero(is_number) > np.count_nonzero(column.is_text):
            has_word |= column.is_text
            n_numeric += 1
    # Beside no other column of numbers, a word may as well be a mistyped number as a note.
    is_note = has_word & ~has_number & (n_numeric > 1)
    is_data = has_number.copy()
    if len(rest := np.flatnonzero(~has_number & ~is_note)):
        for column in columns:
            is_data[rest] |= _filled(Cells(column.cells.text.take(rest)))
    return is_data, np.flatnonzero(is_note)


def _filled(cells: Cells) -> NDArray[np.bool_]:
    filled = mask(pc.not_equal(pc.utf8_trim(cells.text, PADDING), ""))
    return filled if cells.stored is None else filled | ~np.isnan(cells.stored)


def _no_rows() -> InvalidInputError:
    return InvalidInputError(
        "too_few_rows", "The file has no rows of data. Put one row for each case below the header."
    )
