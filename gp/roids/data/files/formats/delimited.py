"""The cells of CSV, TSV and whitespace-separated text."""

import csv
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from roids.data.files.cells.grid import Cells, Grid, mask, text_columns
from roids.data.files.formats.separators import WHITESPACE, best_split, cells_of, spaces_to_tabs
from roids.data.files.limits import FileLimits
from roids.data.files.messages import unreadable
from roids.errors import InvalidInputError

_DECLARATION = re.compile(rb'"?sep=([,;|:\t ])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_MOST_UNEVEN_ROWS = 100_000


def read_grid(content: bytes, limits: FileLimits) -> Grid:
    """`content` is UTF-8."""
    if declaration := _DECLARATION.match(content):
        content = content[declaration.end() :]
    separator, width, *_ = best_split(content, declaration[1].decode() if declaration else None)
    n_lines = max(content.count(end) if end in content else 0 for end in (b"\n", b"\r"))
    limits.check_cells(n_lines * width, width)
    delimiter = separator
    if separator == WHITESPACE:
        content, delimiter = b"\n".join(map(spaces_to_tabs, content.splitlines())), "\t"
    if not content.endswith((b"\n", b"\r")):
        content += b"\n"
    try:
        columns, uneven = _parse(content, delimiter, width)
    except (pa.ArrowException, csv.Error):
        raise unreadable("text with one row to a line") from None
    grid = Grid([Cells(column) for column in columns], separator, uneven)
    limits.check_cells(grid.n_rows * width)
    if grid.n_rows < n_lines:
        _check_quotes(grid, delimiter)
    return grid


def _parse(content: bytes, delimiter: str, width: int) -> tuple[list[Any], dict[int, list[str]]]:
    names = [str(column) for column in range(width)]
    lines: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        lines[row.number - 1] = row.text
        return "skip" if len(lines) <= _MOST_UNEVEN_ROWS else "error"

    # Arrow numbers the uneven rows only when it reads on one thread.
    table = arrow_csv.read_csv(
        pa.BufferReader(content),
        arrow_csv.ReadOptions(column_names=names, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            ignore_empty_lines=False,
            newlines_in_values=b'"' in content,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    if not lines:
        return table.columns, {}
    rows = {place: cells_of(line, delimiter) for place, line in lines.items()}
    aside = pa.table(text_columns(list(rows.values()), width), names=names)
    uneven = {place: cells for place, cells in rows.items() if len(cells) != width}
    return _interleaved(table, aside, list(rows)).columns, uneven


def _interleaved(table: Any, aside: Any, places: list[int]) -> Any:
    """`table` with the rows of `aside` put back at their `places`."""
    before = np.array(places) - np.arange(len(places))
    if before[before > 0].min(initial=len(table)) == len(table):
        # Only titles and footers, which need no copy.
        n_titles = int((before == 0).sum())
        return pa.concat_tables([aside[:n_titles], table, aside[n_titles:]])
    order = np.insert(np.arange(len(table)), before, len(table) + np.arange(len(aside)))
    return pa.concat_tables([table, aside]).take(order)


def _check_quotes(grid: Grid, delimiter: str) -> None:
    """A cell may run over several lines, but one that holds whole rows has swallowed them."""
    part = f"[^\r\n{delimiter}]*"
    n_separators = min(len(grid.columns) - 1, 100)
    whole_row = f"[\r\n](?:{part}[{delimiter}]){{{n_separators}}}"
    for position, column in enumerate(grid.columns, 1):
        if (swallowing := mask(pc.match_substring_regex(column.text, whole_row))).any():
            raise InvalidInputError(
                "unclosed_quote",
                f"Row {swallowing.argmax() + 1}, column {position} opens a quote that takes in "
                "the rows below it. Close the quote, or remove it.",
            )
