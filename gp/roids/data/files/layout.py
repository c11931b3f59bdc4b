"""Where the table lies in a grid: its header, and the titles and footers around it."""

import re
from dataclasses import dataclass

import numpy as np

from roids.data.files.grid import Grid, Row
from roids.data.files.messages import FileWarning, listed_rows, quoted
from roids.data.files.spelling import is_number, is_text
from roids.errors import InvalidInputError

_HEAD_ROWS = 128
_HEAD_CELLS = 100_000
_TAIL_ROWS = 20
# After this many rows of data in a row, no header is looked for.
_SURE_RUN = 3
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|min(imum)?|max(imum)?|count"
    r"|std\.?( ?dev)?|stdev|sd)\W*|.*[:=]",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[(\[].*[)\]]|.*[/%°²³].*|[kcmµ]?[mgsl]|[kMG]?(Pa|Hz|W|J)|min|dB|units?|-")


@dataclass(frozen=True)
class Layout:
    """The data are the rows from `start` up to `stop`. `names` is None without a header."""

    names: list[str] | None
    start: int
    stop: int
    warnings: list[FileWarning]


def find_layout(grid: Grid) -> Layout:
    head = grid.first_rows(min(_HEAD_ROWS, _HEAD_CELLS // max(len(grid.columns), 1)))
    if not head:
        raise InvalidInputError("empty_file", "The file is empty. Save or export it again.")
    numeric = _numeric_columns(head, len(grid.columns))
    header = _header(head, numeric, len(grid.columns))
    below = [row for row in head if header is None or row.place > header.place]
    start = _start(below, numeric, header)
    footers = _footers(grid, start, below)
    skipped = [row for row in head if row.place < start and row is not header] + footers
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


def _numeric_columns(head: list[Row], width: int) -> list[int]:
    """The columns with more numbers than text, in the rows that look most like data."""
    rows = [row.cells for row in head if len(row.cells) >= width and any(map(is_number, row.cells))]
    rows = rows[len(rows) // 2 :]
    return [
        column
        for column in range(width)
        if sum(is_number(row[column]) - is_text(row[column]) for row in rows) > 0
    ]


def _under(row: Row, columns: list[int]) -> list[str]:
    return [row.cells[column] for column in columns if column < len(row.cells)]


def _header(head: list[Row], numeric: list[int], width: int) -> Row | None:
    """The row above the data with the most names in it."""
    if not numeric:
        return max(head, key=lambda row: len(row.filled))
    typical = sorted(len(row.filled) for row in head)[len(head) // 2]
    candidates: dict[tuple[str, ...], Row] = {}
    run, has_data = 0, False
    for row in head:
        is_full = 2 * len(row.filled) > typical or (typical == 2 and row.cells[0] == "")
        has_numbers = any(map(is_number, row.cells))
        if not has_data and not candidates and _counts_columns(row):
            return row
        if has_numbers and not any(map(is_text, _under(row, numeric))):
            run, has_data = run + is_full, has_data or is_full
            if run == _SURE_RUN:
                break
            continue
        run = 0
        fits = len(row.cells) >= width - 1 and not any(row.cells[width:])
        if is_full and fits and any(map(is_text, row.cells)) and not (has_data and has_numbers):
            candidates.setdefault(tuple(row.cells), row)
    places = {row.place for row in candidates.values()}
    rows = [row for row in candidates.values() if not (row.place - 1 in places and _is_units(row))]
    return max(
        rows, key=lambda row: (len(set(filter(is_text, row.cells))), row.place), default=None
    )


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


def _start(below: list[Row], numeric: list[int], header: Row | None) -> int:
    for row in below:
        if header is not None and row.place == header.place + 1 and _is_units(row):
            continue
        cells = _under(row, numeric)
        n_numbers, n_texts = sum(map(is_number, cells)), sum(map(is_text, cells))
        if n_numbers > n_texts or (header is not None and (n_numbers or not n_texts)):
            return row.place
    return 0 if header is None else header.place + 1


def _footers(grid: Grid, start: int, below: list[Row]) -> list[Row]:
    """The closing rows that are a lone note, or that start with a label such as "Total"."""
    tail = grid.last_rows(_TAIL_ROWS)
    footers: list[Row] = []
    for row in tail:
        label = row.filled[0]
        is_note = len(row.filled) == 1 and len(grid.columns) > 1
        if row.place <= start or not is_text(label) or not (is_note or _SUMMARY.fullmatch(label)):
            break
        # A label that earlier rows carry too is a category.
        earlier = (other for other in below + tail if start <= other.place < row.place)
        if not is_note and any(other.filled[0] == label for other in earlier):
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
    if len(set(labels)) == len(labels) and all(x.isdigit() or is_text(x) for x in labels):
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
