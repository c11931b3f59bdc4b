"""Which character parts the cells of a text file."""

import csv
import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from roids.data.files.cells.spelling import SURE_ROWS, is_number, is_value
from roids.data.table import LEAST_ROWS

WHITESPACE = " "
# In order of trust: a comma is often a decimal mark, and a tab seldom is anything else.
_DELIMITERS = "\t;|,"
_SAMPLE_BYTES = 2**20
_FIRST_LINES = 2000
_SAMPLE_LINES = 100
_SAMPLE_CELLS = 100
_WORD = re.compile(rb'"[^"]*"|\S+')


class Split(NamedTuple):
    """How well a separator parts some lines."""

    separator: str
    width: int  # cells in a typical row
    score: int  # the numbers that it yields, less a penalty for those that it leaves joined
    is_clean: bool


def best_split(content: bytes, declared: str | None) -> Split:
    """By the last lines of the file's start, which lie below any preamble."""
    lines = content[:_SAMPLE_BYTES].splitlines()
    if len(content) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()
    lines = [line for line in lines[:_FIRST_LINES] if line.strip()][-_SAMPLE_LINES:]
    plain = [line for line in lines if not line.lstrip().startswith(b"#")]
    lines = plain if len(plain) >= min(SURE_ROWS, len(lines) / 2) else lines
    if declared:
        return _split(lines, declared)
    splits = [_split(lines, delimiter) for delimiter in _DELIMITERS]
    best = max(splits, key=lambda split: (split.width > 1, split.score))
    if best.width > 1 and best.score > 0 and best.is_clean:
        return best
    spaced = _split(lines, WHITESPACE)
    if spaced.width > 1 and (best.width == 1 or spaced.score > max(best.score, 0)):
        return spaced
    return best


def spaces_to_tabs(line: bytes) -> bytes:
    return b"\t".join(_WORD.findall(line) if b'"' in line else line.split())


def cells_of(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _split(lines: list[bytes], separator: str) -> Split:
    delimiter = separator
    if separator == WHITESPACE:
        lines, delimiter = [spaces_to_tabs(line) for line in lines], "\t"
    rows = []
    for line in lines:
        try:
            rows.append(cells_of(line.decode(), delimiter))
        except csv.Error:
            # A cell too long for the csv module: under this separator, the line is one piece.
            rows.append([""])
    n_values = [sum(map(is_value, row[:_SAMPLE_CELLS])) for row in rows]
    if 4 * sum(map(bool, n_values)) < min(len(rows), 2 * SURE_ROWS):
        n_values = [1] * len(rows)
    counts, in_runs = Counter[int](), Counter[int]()
    for width, group in groupby(zip(rows, n_values, strict=True), lambda pair: len(pair[0])):
        filled = [row for row, count in group if count]
        counts[width] += len(filled)
        # A line such as `operator,7` is as likely to stand above a table as in one.
        n_sure = sum(width != 2 or is_value(row[0]) for row in filled)
        in_runs[width] += n_sure * (n_sure >= LEAST_ROWS)
    ranks = {width: (in_runs[width], counts[width], width) for width in counts}
    width = max(ranks, key=ranks.__getitem__, default=1)
    cells = [cell for row in rows if len(row) == width for cell in row[:_SAMPLE_CELLS]]
    joined = sum(map(_is_joined_numbers, cells))
    is_even = counts[width] >= 0.9 * counts.total()
    score = sum(map(is_value, cells)) - 2 * joined
    return Split(separator, max(width, 1), score, is_even and not joined)


def _is_joined_numbers(cell: str) -> bool:
    parts = re.split(r"[\s;,|]+", cell.strip(), maxsplit=_SAMPLE_CELLS)[:_SAMPLE_CELLS]
    return len(parts) > 1 and not is_number(cell) and all(map(is_number, parts))
