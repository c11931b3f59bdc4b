"""Where the table lies in a grid.

One rule finds it. Rows of data have the same *shape*: numbers and dates in the same columns. The
header is the row above the first run of such rows that names the most columns, and of several, the
nearest. What else lies above or below is titles, units, notes or totals.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from roids.data.files.cells.grid import Grid, Row
from roids.data.files.cells.spelling import SURE_ROWS, Form, form_of, is_number
from roids.data.files.formats.separators import WHITESPACE
from roids.data.files.messages import FileWarning, listed_rows, quoted
from roids.errors import InvalidInputError

_HEAD_ROWS = 2000
_HEAD_CELLS = 100_000
_SHAPE_ROWS = 100
_TAIL_ROWS = 50
_SURE_RUN = 3
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|min(imum)?|max(imum)?|count"
    r"|std\.?( ?dev)?|stdev|sd)\W*|.*[:=]",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/%°²³].*|[pnuµμmckMG]?([mgslLNVAWJKΩ]|Pa|Hz|Wh|eV|mol|bar|rad|[oO]hms?)|-|[$€£]"
    r"|(?i:deg ?[CF]?|sec|min|h|hr|mph|kph|rpm|psi|ppm|ppb|dB|ft|in|lbs?|oz|USD|EUR|a\.u\.|Nm|C"
    r"|(unit|count|second|minute|hour|day|year|met(er|re)|gram|volt|amp|degree|mile|pound)s?|feet)"
)


@dataclass(frozen=True)
class Layout:
    """The data are the rows from `start` up to `stop`. `names` is None without a header."""

    names: list[str] | None
    start: int
    stop: int
    warnings: list[FileWarning]


@dataclass(frozen=True)
class _Shape:
    width: int
    n_filled: int
    forms: dict[int, Form]  # Of the columns that hold numbers or dates.
    labels: frozenset[tuple[int, str]] = frozenset()  # The texts in rows of data, by column.

    def compare(self, row: Row) -> tuple[int, int]:
        """How many of the row's cells have their column's form, and how many another."""
        cells = [(form_of(row.cells[c]), f) for c, f in self.forms.items() if c < len(row.cells)]
        n_alike = sum(own == form or (own, form) == ("number", "quantity") for own, form in cells)
        return n_alike, sum(own != "gap" for own, _ in cells) - n_alike

    def is_full(self, row: Row) -> bool:
        is_index = self.n_filled == 2 and row.cells[0] == ""
        is_wide_enough = len(row.cells) >= self.width - 1 and not any(row.cells[self.width :])
        return is_wide_enough and (2 * len(row.filled) > self.n_filled or is_index)

    def has_labels(self, row: Row) -> bool:
        """Then it is data, even if its numbers are missing or mistyped."""
        texts = {(c, cell) for c, cell in enumerate(row.cells) if cell and c not in self.forms}
        return 2 * len(texts & self.labels) > len(texts)

    def fits(self, row: Row) -> bool:
        n_alike, n_others = self.compare(row)
        return n_alike > 0 and not n_others and self.is_full(row) and not row.is_comment


def find_layout(grid: Grid, known: Collection[str] = ()) -> Layout:
    head = grid.first_rows(min(_HEAD_ROWS, _HEAD_CELLS // max(len(grid.columns), 1)))
    if not head:
        raise InvalidInputError("empty_file", "The file is empty. Save or export it again.")
    shape = _shape(head, len(grid.columns))
    header = _row_naming(known, head, shape) or _header(head, shape, grid.separator)
    below = [row for row in head if header is None or row.place > header.place]
    start = _start(below, shape, header)
    footers = _footers(grid, start, below, shape)
    above = [row for row in head if row.place < start and not (header and row[0] == header.place)]
    skipped = above + footers
    warnings = [skipped_rows([row.place + 1 for row in skipped], skipped[0])] if skipped else []
    if header is None:
        _check_no_header(head, start, grid)
        detail = "The file has no header, so its columns are named column_1, column_2 and so on."
        warnings.append(FileWarning("no_header", detail))
    elif any(map(is_number, header.cells)):
        detail = (
            f"Row {header.place + 1} was taken for the header, though it holds numbers. "
            "If it is data, add a row of names above it."
        )
        warnings.append(FileWarning("numbers_in_header", detail))
    names = None if header is None else _names(header, below, grid)
    return Layout(names, start, footers[0].place if footers else grid.n_rows, warnings)


def skipped_rows(numbers: list[int], first: Row) -> FileWarning:
    return FileWarning(
        "rows_skipped",
        f"Left out {listed_rows(np.array(numbers))}, as titles, units, notes or totals. "
        f"Row {numbers[0]} reads {quoted(' '.join(first.filled))}.",
    )


def _shape(head: list[Row], width: int) -> _Shape:
    """That of most rows near the end of `head`, and of the fullest where a preamble is long."""
    rows = [
        row
        for row in head
        if len(row.cells) >= width and not (row.is_comment or any(row.cells[width:]))
    ] or head
    shapes = Counter(
        tuple((c, f) for c, f in enumerate(map(form_of, row.cells)) if f not in ("gap", "text"))
        for row in rows[-_SHAPE_ROWS:]
    )
    if 4 * (shapes.total() - shapes[()]) < min(shapes.total(), 2 * SURE_ROWS):
        shapes.clear()
    best = max(shapes, key=lambda shape: shapes[shape] * min(len(shape), 4) ** 2, default=())
    n_filled = sorted(len(row.filled) for row in rows[-2 * SURE_ROWS :])
    shape = _Shape(width, n_filled[len(n_filled) // 2], dict(best))
    cells = (
        cell for row in filter(shape.fits, rows[-_SHAPE_ROWS:]) for cell in enumerate(row.cells)
    )
    return replace(shape, labels=frozenset(cell for cell in cells if form_of(cell[1]) == "text"))


def _header(head: list[Row], shape: _Shape, separator: str | None) -> Row | None:
    # Beside labels, a lone column of numbers has the shape of `key,value` lines too.
    sure_run = _SURE_RUN if len(shape.forms) > 1 or 0 in shape.forms else SURE_ROWS
    labels = _recurring_labels(head[-_SHAPE_ROWS:])
    candidates: dict[tuple[str, ...], Row] = {}
    run, has_data, previous = 0, False, None
    for row in head:
        if not has_data and not candidates and _counts_columns(row):
            return row
        if shape.fits(row):
            run, has_data, previous = run + 1, True, None
            if run == sure_run:
                break
            continue
        run, named = 0, _without_label(row, shape.width, separator)
        is_mistyped = has_data and (shape.compare(named)[0] or labels & set(enumerate(row.cells)))
        is_mistyped = is_mistyped or (previous is not None and shape.has_labels(row))
        if is_mistyped or not shape.is_full(named) or not _n_names(named, shape):
            continue
        if not (previous and _annotates(row, previous, shape, separator)):
            candidates.setdefault(tuple(named.cells), named)
            previous = row
        if not shape.forms and len(named.filled) >= shape.n_filled:
            break  # Where all is text, only a row's place tells a header from data.
    return max(candidates.values(), key=lambda row: (_n_names(row, shape), row.place), default=None)


def _row_naming(known: Collection[str], head: list[Row], shape: _Shape) -> Row | None:
    names = {name.casefold() for name in known if form_of(name) == "text"}
    counts = [
        len(names & set(map(str.casefold, row.cells))) if len(row.cells) == shape.width else 0
        for row in (head if names else ())
    ]
    is_clear = max(counts, default=0) >= max(min(2, len(names)), 1)
    return head[counts.index(max(counts))] if is_clear else None


def _recurring_labels(rows: list[Row]) -> set[tuple[int, str]]:
    counts = Counter(cell for row in rows for cell in enumerate(row.cells))
    return {cell for cell, count in counts.items() if count > 1 and form_of(cell[1]) == "text"}


def _n_names(row: Row, shape: _Shape) -> int:
    """0 for a row that might as well be data, with gaps where the numbers are."""
    if shape.forms and not shape.compare(row)[1]:
        return 0
    cells = enumerate(row.cells)
    return len({cell for c, cell in cells if form_of(cell) not in ("gap", shape.forms.get(c))})


def _without_label(row: Row, width: int, separator: str | None) -> Row:
    """A header may be written as a comment, or after a label such as "Data:"."""
    first, *rest = row.cells
    if separator == WHITESPACE and len(rest) == width and (first in "#%" or first.endswith(":")):
        return Row(row.place, rest)
    return Row(row.place, [re.sub(r"^# (?!of )|^#(?=[a-z])", "", first), *rest])


def _annotates(row: Row, names: Row, shape: _Shape, separator: str | None) -> bool:
    """Whether `row` says more about the columns that the row of `names` above it has named."""
    if row.place - names.place > 2 or shape.compare(names)[0]:
        return False
    if _is_units(row) or (row.is_comment and not names.is_comment):
        return True
    # A title or a `key,value` line may fill two columns, or any number between spaces.
    is_complete = len(set(names.filled)) == shape.width > 2 and separator != WHITESPACE
    return is_complete and row.place == names.place + 1 and any(map(_UNIT.fullmatch, row.filled))


def _counts_columns(row: Row) -> bool:
    """Whether `row` is 0, 1, 2, …: the header that pandas gives to columns without names."""
    return (
        len(row.cells) > 2
        and len(row.filled) > 1
        and row.filled == [str(column) for column in range(len(row.cells) - (row.cells[0] == ""))]
    )


def _is_units(row: Row) -> bool:
    if any(map(is_number, row.cells)):
        return False
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in row.filled) > len(row.filled)


def _start(below: list[Row], shape: _Shape, header: Row | None) -> int:
    for row in below:
        if header and shape.has_labels(row) and not row.is_comment:
            return row.place
        is_units = header and row.place == header.place + 1 and shape.forms and _is_units(row)
        if is_units or row.is_comment:
            continue
        n_alike, n_others = shape.compare(row)
        if (n_alike or not n_others) if header else (n_alike > n_others and shape.is_full(row)):
            return row.place
    return 0 if header is None else header.place + 1


def _footers(grid: Grid, start: int, below: list[Row], shape: _Shape) -> list[Row]:
    """The closing rows that are a note, or that start with a label such as "Total"."""
    tail = grid.last_rows(_TAIL_ROWS)
    footers: list[Row] = []
    for row in tail:
        label = row.filled[0]
        is_note = row.is_comment or (len(row.filled) == 1 and len(grid.columns) > 1)
        is_note |= len(row.cells) != shape.width and shape.forms.get(0) is not None
        is_labelled = form_of(label) == "text" and (is_note or _SUMMARY.fullmatch(label))
        if row.place <= start or not is_labelled:
            break
        # A label that earlier rows carry too is a category.
        earlier = (other for other in below + tail if start <= other.place < row.place)
        if not row.is_comment and any(
            other.filled[0] == label and shape.fits(other) for other in earlier
        ):
            break
        footers.insert(0, row)
    return footers


def _names(header: Row, below: list[Row], grid: Grid) -> list[str]:
    width = len(grid.columns)
    if len(header.cells) >= width:
        return header.cells[:width]
    rows = [row.cells for row in below if len(row.cells) == width]
    if not any(row[-1] for row in rows):
        return [*header.cells, ""]
    # R's write.table gives the column of row names no cell in the header.
    labels = [row[0] for row in rows]
    if len(set(labels)) == len(labels) and all(x.isdigit() or not is_number(x) for x in labels):
        return ["", *header.cells]
    raise _short_header(header, width)


def _check_no_header(head: list[Row], start: int, grid: Grid) -> None:
    """Too few names right above the data are the sign of decimal commas between commas."""
    for row in head:
        is_short = 1 < len(row.cells) < len(grid.columns)
        if row.place == start - 1 and is_short and grid.separator == ",":
            raise _short_header(row, len(grid.columns))


def _short_header(header: Row, width: int) -> InvalidInputError:
    return InvalidInputError(
        "uneven_row",
        f"The header in row {header.place + 1} has {len(header.cells)} names, but the rows below "
        f"have {width} cells. Name every column, and quote any cell that holds the separator.",
    )
