"""The cells of an xlsx workbook."""

import datetime
import io
import math
import re
import zipfile
from typing import Any

import numpy as np
import openpyxl
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape

from roids.data.files.cells.grid import Cells, Grid, text_columns
from roids.data.files.cells.spelling import SURE_ROWS, is_number
from roids.data.files.limits import FileLimits
from roids.data.files.messages import FileWarning, listed_names, quoted, unreadable
from roids.data.table import LEAST_ROWS
from roids.errors import InvalidInputError

_Sheet = list[list[Any]]
_MERGED_DOWN = re.compile(rb'mergeCell ref="(([A-Z]+)[0-9]+:\2[0-9]+)"')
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
        return _grid(sheets, _title(sheet, list(sheets))), []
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
    return _grid(sheets, title), warnings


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
            # openpyxl drops this escape of an underscore, unless it is in lower case.
            is_xml = part.filename.endswith(".xml")
            plain.writestr(part.filename, data.replace(b"_x005F_", b"_x005f_") if is_xml else data)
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
        for row in sheet.iter_rows():
            rows.append(_without_empty_end([_value(cell, book.epoch) for cell in row]))
            width = max(width, len(rows[-1]))
            limits.check_cells(n_earlier_cells + len(rows) * width, width)
        n_earlier_cells += len(rows) * width
        if any(rows):
            _fill_merged(rows, zipfile.ZipFile(archive).read(sheet._worksheet_path), limits)
            sheets[sheet.title] = rows
    return sheets


def _value(cell: Any, epoch: datetime.datetime) -> Any:
    value = cell.value
    if cell.data_type == "e":
        return "#N/A"
    if isinstance(value, str) and "_x" in value:
        # The escapes are UTF-16, so two may make one character.
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    # openpyxl makes a date of a duration of over a day, unless its format has brackets.
    is_early = isinstance(value, datetime.datetime) and value.year <= epoch.year + 1
    if is_early and is_datetime(cell.number_format.lower()) == "time":
        return datetime.timedelta(to_excel(value, epoch))
    return value


def _fill_merged(rows: _Sheet, xml: bytes, limits: FileLimits) -> None:
    """A cell that is merged over several rows holds for each, though only the first stores it."""
    n_filled = 0
    for found in _MERGED_DOWN.finditer(xml):
        column, first, _, last = range_boundaries(found[1].decode())
        top, *below = rows[first - 1 : last] or [[]]
        limits.check_cells(n_filled := n_filled + len(below))
        for row in below if len(top) >= column else ():
            if row:
                row += [None] * (column - len(row))
                row[column - 1] = top[column - 1]


def _without_empty_end(row: list[Any]) -> list[Any]:
    while row and row[-1] is None:
        row.pop()
    return row


def _numeric_rows(rows: _Sheet) -> int:
    count = 0
    for row in rows:
        count += sum(is_number(str(cell)) for cell in row) >= 1 and len(row) > 1
        if count == SURE_ROWS:
            break
    return count


def _grid(sheets: dict[str, _Sheet], title: str) -> Grid:
    rows = sheets[title]
    width = max(map(len, rows))
    stored = np.full((width, len(rows)), np.nan)
    for place, row in enumerate(rows):
        stored[: len(row), place] = [_number(cell) for cell in row]
    texts = text_columns([["" if c is None else str(c) for c in row] for row in rows], width)
    columns = [Cells(text, numbers) for text, numbers in zip(texts, stored, strict=True)]
    return Grid(columns, sheets=list(sheets), sheet=title if len(sheets) > 1 else None)


def _number(cell: object) -> float:
    # By way of text, an integer too large for a float becomes infinity and does not raise.
    return float(str(cell)) if type(cell) in (int, float) else math.nan
