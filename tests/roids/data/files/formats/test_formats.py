import datetime
import io
import json
import random
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from roids.data.arrays import table_from
from roids.data.files import FileLimits, FileTooLargeError, preview_columns, read_table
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


@pytest.mark.parametrize(("wanted", "title"), [(None, "data"), ("1", "short"), ("DATA", "data")])
def test_the_preview_and_the_table_name_the_same_sheet(wanted, title):
    content = xlsx(short=[NAMES, *ROWS[:8]], data=[NAMES, *ROWS])
    read = read_table(content, sheet=wanted)
    assert preview_columns(content, FileLimits(), sheet=wanted).sheet == read.sheet == title
    assert len(read.table.y) == {"short": 8, "data": 12}[title]


def workbook_column(cells, number_format="General", merged=()):
    book = openpyxl.Workbook()
    for row in ["first", *NAMES], *([cell, *row] for cell, row in zip(cells, ROWS, strict=True)):
        book.active.append(row)
    for cell in book.active["A"][1:]:
        cell.number_format = number_format
        if str(cell.value).startswith("#"):
            cell.data_type = "e"
    for cell_range in merged:
        book.active.merge_cells(cell_range)
    book.save(file := io.BytesIO())
    table = read_table(file.getvalue()).table
    return table.columns[0], table.X[:, 0].tolist()


def test_every_error_in_a_workbook_is_a_gap():
    _, values = workbook_column(["#SPILL!", "#CALC!", "#ANY_OTHER!", *range(20, 29)])
    np.testing.assert_array_equal(values[:4], [np.nan, np.nan, np.nan, 20])


def test_escapes_in_a_workbook_are_decoded_once():
    column, _ = workbook_column(["a_x000D_\nb", "a b", "_x005F_x0041_", "_xD83D__xDE00_"] * 3)
    assert column.labels == ("_x0041_", "a b", "\U0001f600")


@pytest.mark.parametrize("number_format", ["mm:ss", "mm:ss.0", "[h]:mm:ss", "h:mm AM/PM"])
def test_times_and_durations_in_a_workbook_are_its_numbers(number_format):
    days = [0, 95.5 / 86_400, 0.75, 1, 1.5, 70.25] * 2
    assert workbook_column(days, number_format)[1] == pytest.approx(days)


def test_a_merged_cell_holds_for_all_its_rows():
    _, values = workbook_column(["a"] * 5 + ["b"] * 7, merged=["A2:A6", "A7:A13"])
    assert values == [0] * 5 + [1] * 7


def test_parquet_gives_the_table_of_its_data_frame():
    frame = pd.DataFrame(
        {
            "gears": pd.Categorical([3, 4, 5] * 4),
            "size": pd.Categorical(list("abcdefgh") + list("abcd")),
            "wait": pd.to_timedelta([*range(0, 66, 6), None], unit="h"),
            "start": [datetime.time(6), datetime.time(18)] * 6,
        },
        pd.RangeIndex(2000, 2024, 2, name="year"),
    )
    y = np.arange(12.0) ** 2
    table = read_table(frame.assign(y=y).to_parquet()).table
    expected = table_from(frame.reset_index(), y)[0]
    assert (table.columns, table.X[1].tolist()) == (expected.columns, [2002, 1, 1, 0.25, 0.75])
    np.testing.assert_array_equal(table.X, expected.X)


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
