import io
import json
import random
import zipfile
from decimal import Decimal

import numpy as np
import pytest

from roids.data.files import FileLimits, FileTooLargeError, read_table
from roids.errors import InvalidInputError
from tests.roids.data.files.samples import (
    NAMES,
    ROWS,
    assert_is_the_table,
    codes,
    lines,
    parquet,
    refusal,
    text,
    xlsx,
)


def test_a_workbook_is_read_from_the_sheet_with_the_table():
    offset = [[], ["Title"], *([None, *row] for row in [NAMES, *ROWS])]
    read = read_table(xlsx(notes=[["see next"]], data=offset, empty=[]))
    assert_is_the_table(read)
    assert read.file_rows.tolist() == list(range(4, 16))
    assert codes(read) == ["other_sheets", "rows_skipped"]


def test_a_stored_number_is_never_ambiguous():
    read = read_table(xlsx(data=[["x", "y"], ["2,5", 1], *[[1.234, 2]] * 10]))
    assert (read.table.X[:2, 0].tolist(), read.warnings) == ([2.5, 1.234], ())


def test_parquet_columns_of_other_types_are_converted_or_reported():
    content = parquet(price=[Decimal("0.1")] * 12, kind=["a"] * 12, parts=[[1, 2]] * 12)
    read = read_table(content, target="y")
    assert read.table.X.tolist() == [[*row[:2], 0.1] for row in ROWS]
    assert read.file_rows.tolist() == list(range(1, 13))
    assert codes(read) == ["constant_column", "constant_column"]


def test_the_index_in_a_parquet_file_is_neither_target_nor_feature():
    metadata = {"pandas": json.dumps({"index_columns": ["__index_level_0__"]})}
    read = read_table(parquet(metadata, __index_level_0__=range(5, 17)))
    assert_is_the_table(read)
    assert codes(read) == ["index_column"]


@pytest.mark.parametrize("content", [text(lines()), xlsx(data=[NAMES, *ROWS]), parquet()], ids=len)
@pytest.mark.parametrize("limits", [FileLimits(most_bytes=100), FileLimits(most_cells=35)])
def test_limits_hold_in_every_format(content, limits):
    assert_is_the_table(read_table(content))
    assert isinstance(refusal(content, limits=limits), FileTooLargeError)


def test_the_limit_on_bytes_covers_what_a_file_unpacks_to():
    workbook = io.BytesIO(xlsx(data=[NAMES, *ROWS]))
    with zipfile.ZipFile(workbook, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(200_000))
    for content in workbook.getvalue(), parquet(note=["a" * 20_000] * 12):
        error = refusal(content, limits=FileLimits(most_bytes=100_000))
        assert (error.code, error.detail[:19]) == ("file_too_large", "The file unpacks to")


def test_a_far_cell_counts_for_the_area_that_it_spans():
    content = xlsx(data=[NAMES, *[[]] * 1000, [None] * 1000 + [1]])
    assert refusal(content, limits=FileLimits(most_cells=10_000)).code == "file_too_large"


def damaged(content, rng):
    pieces = [*(bytes([byte]) for byte in b',;\t |"\n\r.-()e#0\xff'), b"", b"NA", b"1,234", b"inf"]
    for _ in range(rng.randint(1, 8)):
        at = rng.randrange(len(content) + 1)
        piece = rng.choice(pieces)
        content = content[:at] + piece + content[at + rng.choice([0, len(piece), 1, 30]) :]
    return content


@pytest.mark.parametrize(
    "content",
    [*(text(lines(separator)) for separator in ",; "), b"a,b\n1,2", xlsx(data=ROWS), parquet()],
    ids=["commas", "semicolons", "spaces", "tiny", "xlsx", "parquet"],
)
def test_a_damaged_file_gives_a_sound_table_or_a_refusal(content):
    rng = random.Random(0)
    for _ in range(150):
        try:
            read = read_table(damaged(content, rng))
        except InvalidInputError:
            continue
        assert not np.isinf(read.table.X).any()
        assert np.isfinite(read.table.y).all()
        assert len(read.table.X) == len(read.table.y) == len(read.file_rows)
