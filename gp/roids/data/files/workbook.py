"""The cells of an xlsx workbook."""

import io
import math
import re
import zipfile
from typing import Any

import numpy as np
import openpyxl

from roids.data.files.grid import Cells, Grid, text_columns
from roids.data.files.limits import FileLimits
from roids.data.files.messages import FileWarning, listed_names, quoted, unreadable
from roids.data.files.spelling import SURE_ROWS, is_number
from roids.data.table import LEAST_ROWS
from roids.errors import InvalidInputError

_Sheet = list[tuple[Any, ...]]
# A cell that is not of the type "str", with a formula and no value, as programs write them.
_UNCALCULATED = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*+><f[^<>]*+>(?:[^<]*+</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def read_grid(
    content: bytes, sheet: str | None, limits: FileLimits
) -> tuple[Grid, list[FileWarning]]:
    """Without a `sheet`, the first that is long enough for a run, or else the longest."""
    try:
        archive = _unpacked(content, limits)
        sheets = _sheets(archive, limits)
    except InvalidInputError:
        raise
    except Exception as error:
        # Damage surfaces as almost any exception, from zipfile, zlib, the XML parser or openpyxl.
        raise unreadable("an xlsx workbook") from error
    if sheet is not None:
        return _grid(sheets[_title(sheet, list(sheets))], list(sheets)), []
    if not sheets:
        return Grid([]), []
    title = max(sheets, key=lambda title: _numeric_rows(sheets[title]))
    warnings = []
    if others := [other for other in sheets if other != title]:
        detail = (
            f"Read the sheet {quoted(title)}, and not {listed_names(others)}. "
            "To use another, name it with the option sheet."
        )
        warnings.append(FileWarning("other_sheets", detail))
    return _grid(sheets[title], list(sheets)), warnings


def _title(wanted: str, titles: list[str]) -> str:
    by_position = {str(position): title for position, title in enumerate(titles, 1)}
    known = by_position | {title.casefold(): title for title in titles}
    if wanted.casefold() not in known:
        raise InvalidInputError(
            "unknown_sheet",
            f"The workbook has no sheet {quoted(wanted)} with cells in it. It has "
            f"{listed_names(titles) or 'none'}.",
        )
    return known[wanted.casefold()]


def _check_kind(name: str, data: bytes) -> None:
    if name == "xl/workbook.xml" and b"purl.oclc.org/ooxml" in data:
        raise _save_again("is a Strict Open XML workbook", 'as an "Excel Workbook"')
    if name == "mimetype" and b"opendocument" in data:
        raise _save_again("is an OpenDocument file", "as xlsx or CSV")


def _save_again(cause: str, how: str) -> InvalidInputError:
    return InvalidInputError("unreadable_file", f"The file {cause}. Open it, and save it {how}.")


def _unpacked(content: bytes, limits: FileLimits) -> io.BytesIO:
    """An uncompressed copy, in which no part is larger than it claims to be."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as plain:
        limits.check_bytes(sum(part.file_size for part in source.infolist()), "unpacks to")
        n_cells = n_uncalculated = 0
        for part in {part.filename: part for part in source.infolist()}.values():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("only deflate can be unpacked a piece at a time")
            with source.open(part) as stream:
                data = stream.read(part.file_size)
            _check_kind(part.filename, data)
            if "worksheets/" in part.filename:
                n_uncalculated += sum(1 for _ in _UNCALCULATED.finditer(data))
                n_cells += data.count(b"</c>")
                limits.check_cells(n_cells)
            plain.writestr(part.filename, data)
        if not any("workbook" in name for name in plain.namelist()):
            raise _save_again("is a zip archive with no workbook", "as CSV, xlsx or Parquet")
    # A few are totals or notes. As many as a table has rows are a column of it.
    if n_uncalculated >= LEAST_ROWS:
        raise _save_again("has formulas with no saved values", "in a spreadsheet program")
    return copy


def _sheets(archive: io.BytesIO, limits: FileLimits) -> dict[str, _Sheet]:
    """The visible sheets that hold something, by title."""
    book = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
    sheets = {}
    n_earlier_cells = 0
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        # The size that a sheet states is often wrong, and would cut the table short.
        sheet.reset_dimensions()
        rows: _Sheet = []
        width = 1
        for row in sheet.iter_rows(values_only=True):
            rows.append(_without_empty_end(row))
            width = max(width, len(rows[-1]))
            limits.check_cells(n_earlier_cells + len(rows) * width, width)
        n_earlier_cells += len(rows) * width
        if any(rows):
            sheets[sheet.title] = rows
    return sheets


def _without_empty_end(row: tuple[Any, ...]) -> tuple[Any, ...]:
    end = len(row)
    while end and row[end - 1] is None:
        end -= 1
    return tuple(row[:end])


def _numeric_rows(rows: _Sheet) -> int:
    count = 0
    for row in rows:
        count += sum(is_number(str(cell)) for cell in row) >= 1 and len(row) > 1
        if count == SURE_ROWS:
            break
    return count


def _grid(rows: _Sheet, titles: list[str]) -> Grid:
    width = max(map(len, rows))
    stored = np.full((width, len(rows)), np.nan)
    for place, row in enumerate(rows):
        stored[: len(row), place] = [_number(cell) for cell in row]
    texts = text_columns([["" if c is None else str(c) for c in row] for row in rows], width)
    return Grid(
        [Cells(text, numbers) for text, numbers in zip(texts, stored, strict=True)], sheets=titles
    )


def _number(cell: object) -> float:
    # By way of text, an integer too large for a float becomes infinity and does not raise.
    return float(str(cell)) if type(cell) in (int, float) else math.nan
