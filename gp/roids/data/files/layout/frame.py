"""A file of any format as named columns, with the rows that hold data."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from roids.data.columns import cell_name
from roids.data.files.cells.grid import Cells, Grid, Row, mask
from roids.data.files.cells.numbers import ParsedColumn, parse_columns
from roids.data.files.cells.spelling import PADDING, form_of
from roids.data.files.formats import detection, parquet
from roids.data.files.layout.header import find_layout, skipped_rows
from roids.data.files.limits import FileLimits
from roids.data.files.messages import FileWarning, listed_rows, quoted
from roids.errors import InvalidInputError

_MOST_FAULTS_NAMED = 10


@dataclass(frozen=True)
class Frame:
    """Every column has one value for each of the file's rows from `first_row` on."""

    columns: list[ParsedColumn]
    unnamed: set[int]  # the columns that the header leaves blank
    first_row: int
    is_data: NDArray[np.bool_]
    warnings: list[FileWarning]
    places: list[int] | None = None  # of the columns in a sheet, which may have blank ones too
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def file_rows(self, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.flatnonzero(chosen).astype(np.int64, copy=False) + self.first_row

    def listed(self, chosen: NDArray[np.bool_]) -> str:
        return listed_rows(self.file_rows(chosen))

    def cells(self) -> dict[str, list[str | None]]:
        """The rows of data as text, by column. A name that comes again gets its position."""
        cells: dict[str, list[str | None]] = {}
        for number, each in enumerate(self.columns, 1):
            name = f"{each.name} ({number})" if each.name in cells else each.name
            cells[name] = each.cells.written(self.is_data).filter(self.is_data).to_pylist()
        return cells

    def cell(self, index: int) -> str | None:
        """Where a spreadsheet shows the column's first value."""
        row = self.first_row + int(self.is_data.argmax())
        return None if self.places is None else cell_name(self.places[index], row)

    def matrix(
        self, columns: list[NDArray[np.float64]], chosen: NDArray[np.bool_]
    ) -> NDArray[np.float64]:
        """The `chosen` rows of `columns`, as a C-ordered (rows, columns) array."""
        rows = slice(None) if chosen.all() else chosen
        matrix = np.empty((len(columns), np.count_nonzero(chosen)))
        for target, values in zip(matrix, columns, strict=True):
            target[:] = values[rows]
        return np.ascontiguousarray(matrix.T)

    def check_numbers(self, column: ParsedColumn, way_out: str) -> None:
        """Refuse a column with a cell that is neither a finite number nor a gap."""
        if (text := column.is_text & self.is_data).any():
            faults = self.faults(column, text, "a number")
            if column.is_censored(self.is_data):
                way_out = (
                    "Such a value is censored: only a limit is known. Leaving those rows out "
                    "biases a fit. Use the instrument's own readings, or fit only the range where "
                    "none is censored, or, if they are few, put in half the limit."
                )
            raise InvalidInputError("not_a_number", f"{faults} {self._others(column)}{way_out}")
        if column.problem:
            raise column.problem
        if (infinite := np.isinf(column.values) & self.is_data).any():
            raise InvalidInputError(
                "not_finite", f"{self.place(column, infinite)} is infinite. {way_out}"
            )

    def place(self, column: ParsedColumn, cells: NDArray[np.bool_]) -> str:
        """Where the first of `cells` is."""
        return f"Row {self.first_row + int(cells.argmax())}, column {quoted(column.name)}"

    def faults(self, column: ParsedColumn, cells: NDArray[np.bool_], expected: str) -> str:
        """Sentences that say what `cells` hold in place of what is `expected`."""
        first, *rest = np.flatnonzero(cells)[:_MOST_FAULTS_NAMED]
        text = (
            f"{self.place(column, cells)} holds {quoted(column.cells.at(first))}, not {expected}."
        )
        if not rest:
            return text
        named = [f"{quoted(column.cells.at(row))} in row {self.first_row + row}" for row in rest]
        more = np.count_nonzero(cells) - 1 - len(rest)
        return f"{text} It also has {', '.join(named)}{f', and {more:,} more' if more else ''}."

    def _others(self, named: ParsedColumn) -> str:
        """The mistyped cells of other columns of numbers, so that all can be mended at once."""
        sentences = [
            self.faults(column, text, "a number") + " "
            for column in self.columns
            if column is not named
            and (text := column.is_text & self.is_data).any()
            and not column.is_mostly_text(self.is_data)
        ]
        return "".join(sentences[:_MOST_FAULTS_NAMED])


def read_frame(source: detection.Source, limits: FileLimits, known: Collection[str] = ()) -> Frame:
    """A row with some of the `known` names is the header, however few rows lie below it."""
    source = replace(source, content=detection.unpacked(source.content, limits))
    if detection.is_parquet(source.content):
        names, columns = parquet.read_columns(source.content, limits)
        frame = _frame(names, columns, 1, Grid([]), [])
        # Parquet has no blank lines or notes: a row without numbers is still a case.
        return replace(frame, is_data=np.ones_like(frame.is_data), warnings=[], places=None)
    grid, warnings = detection.read_grid(source, limits)
    layout = find_layout(grid, known)
    warnings += layout.warnings
    columns = [column.between(layout.start, layout.stop) for column in grid.columns]
    if (notes := _notes(grid, layout.names)[layout.start : layout.stop]).any():
        warnings.append(_skipped(columns, np.flatnonzero(notes), layout.start + 1))
        columns = [column.without(notes) for column in columns]
    return _frame(layout.names, columns, layout.start + 1, grid, warnings)


def _notes(grid: Grid, names: list[str] | None) -> NDArray[np.bool_]:
    """Comments, repeated headers, and words on a line of their own."""
    notes = grid.comments.copy()
    named = [(name, cells) for name, cells in zip(names or [], grid.columns, strict=False) if name]
    if len(named) > 1:
        repeats = np.ones(grid.n_rows, bool)
        for name, cells in named:
            if repeats.any() and form_of(name) == "text":
                repeats &= mask(pc.equal(cells.text, name))
        notes |= repeats & (not repeats.all())
    for place, row in grid.uneven.items():
        notes[place] |= len(row) == 1 < len(grid.columns) - 1 and form_of(row[0]) == "text"
    return notes


def _skipped(columns: list[Cells], rows: NDArray[np.intp], first_row: int) -> FileWarning:
    first = Row(int(rows[0]), [column.at(rows[0]) for column in columns])
    return skipped_rows((rows + first_row).tolist(), first)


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
        warnings = [*warnings, _skipped([column.cells for column in columns], notes, first_row)]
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
    return Frame(columns, unnamed, first_row, is_data, warnings, kept, grid.sheets, grid.sheet)


def _classify_rows(columns: list[ParsedColumn]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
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
