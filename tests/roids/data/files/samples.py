"""One small table, and ways to save it."""

import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from roids.data.files import read_table
from roids.errors import InvalidInputError

NAMES = ["speed", "load", "y"]
ROWS = [[row * 1.25 - 4, 1000.5 + 97 * row, row * row / 4] for row in range(12)]


def lines(separator=",", spell=str, names=NAMES):
    return [separator.join(names)] + [separator.join(map(spell, row)) for row in ROWS]


def text(lines, end="\n"):
    return (end.join(lines) + end).encode()


def with_column(name, cells, separator=","):
    """The table with one more column, on the left."""
    return [separator.join(pair) for pair in zip([name, *cells], lines(separator), strict=True)]


def xlsx(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(metadata=None, **more):
    columns = dict(zip(NAMES, zip(*ROWS, strict=True), strict=True))
    pq.write_table(pa.table(columns | more, metadata=metadata), file := io.BytesIO())
    return file.getvalue()


def codes(read):
    return [warning.code for warning in read.warnings]


def assert_is_the_table(read):
    assert [*read.table.feature_names, read.target] == NAMES
    assert read.table.X.tolist() == [row[:2] for row in ROWS]
    assert read.table.y.tolist() == [row[2] for row in ROWS]


def refusal(content, **options):
    with pytest.raises(InvalidInputError) as caught:
        read_table(content, **options)
    return caught.value
