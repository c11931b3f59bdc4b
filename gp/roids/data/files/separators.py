"""Which character parts the cells of a text file."""

import csv
import re
from collections import Counter
from typing import NamedTuple

from roids.data.files.spelling import is_number

WHITESPACE = " "
# In order of trust: a comma is often a decimal mark, and a tab seldom is anything else.
_DELIMITERS = "\t;|,"
_SAMPLE_BYTES = 2**20
_SAMPLE_LINES = 100
_SAMPLE_CELLS = 100
_WORD = re.compile(rb'"[^"]*"|\S+')


class Split(NamedTuple):
    """How well a separator parts the first lines."""

    separator: str
    width: int  # cells in a typical row
    score: int  # the numbers that it yields, less a penalty for those that it leaves joined
    is_clean: bool


def best_split(content: bytes, declared: str | None) -> Split:
    lines = [line for line in content[:_SAMPLE_BYTES].splitlines() if line.strip()][:_SAMPLE_LINES]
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
    words = _WORD.findall(line) if b'"' in line else line.split()
    # NumPy and gnuplot write the header as a comment.
    if words[:1] == [b"#"] and not any(is_number(word.decode(errors="ignore")) for word in words):
        del words[0]
    return b"\t".join(words)


def cells_of(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _split(lines: list[bytes], separator: str) -> Split:
    delimiter = separator
    if separator == WHITESPACE:
        lines, delimiter = [spaces_to_tabs(line) for line in lines], "\t"
    rows = []
    for line in lines:
        try:
            # The sample may end inside a character.
            rows.append(cells_of(line.decode(errors="ignore"), delimiter))
        except csv.Error:
            # A cell too long for the csv module: under this separator, the line is one piece.
            rows.append([""])
    numeric = [row for row in rows if any(map(is_number, row[:_SAMPLE_CELLS]))]
    widths = Counter(map(len, numeric if 4 * len(numeric) >= len(rows) else rows))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    cells = [cell for row in rows if len(row) == width for cell in row[:_SAMPLE_CELLS]]
    joined = sum(map(_is_joined_numbers, cells))
    is_even = widths[width] >= 0.9 * widths.total()
    score = sum(map(is_number, cells)) - 2 * joined
    return Split(separator, max(width, 1), score, is_even and not joined)


def _is_joined_numbers(cell: str) -> bool:
    parts = re.split(r"[\s;,|]+", cell.strip(), maxsplit=_SAMPLE_CELLS)[:_SAMPLE_CELLS]
    return len(parts) > 1 and not is_number(cell) and all(map(is_number, parts))
