import numpy as np
import pytest

from roids.data.files import read_table
from tests.roids.data.files.samples import (
    NAMES,
    ROWS,
    assert_is_the_table,
    codes,
    lines,
    refusal,
    text,
    with_column,
)

HEADER, *BODY = lines()
SAME = {
    "commas": text(lines()),
    "semicolons and CRLF": text(lines(";"), "\r\n"),
    "tabs and CR": text(lines("\t"), "\r"),
    "bars": text(lines("|")),
    "aligned": text([f"  {line} " for line in lines("    ")]),
    "savetxt": text(["# speed load y", *lines(" ")[1:]]),
    "byte-order mark": b"\xef\xbb\xbf" + text(lines()),
    "no last line end": text(lines())[:-1],
    "spaces": text(lines(" , ")),
    "quotes after spaces": text(lines(", ", '"{}"'.format, [f'"{name}"' for name in NAMES])),
    "closing separator": text([line + "," for line in lines()]),
    "closing separator below the header": text([HEADER, *(line + "," for line in BODY)]),
    "closing separator in the header": text([HEADER + ",", *BODY]),
    "bare separators": text([*lines(), ",,", ",,"]),
    "sep line": text(["sep=;", *lines(";")]),
}
FRAMED = {
    "title": ["Trial 7, second day", "", *lines()],
    "padded title": ["Trial 7,,", *lines()],
    "long title over spaces": ["The results of the second day", *lines(" ")],
    "export details": ["Rows,12", "Author,Kim", "", *lines()],
    "group names": ["in,in,out", *lines()],
    "units": [HEADER, "m/s,kg,(mm)", *BODY],
    "repeated header": [*lines()[:3], HEADER, *lines()[3:]],
    "note": [*lines()[:6], "after lunch", *lines()[6:]],
    "footers": [*lines(), "Total,18408,126.5", "", "Source: the lab", "Rows:,12"],
    "totals under labels": [*with_column("", "abcdefghijkl"), "Total,1,2,3"],
}


@pytest.mark.parametrize("form", SAME)
def test_another_way_to_save_gives_the_same_table(form):
    read = read_table(SAME[form])
    assert_is_the_table(read)
    assert read.warnings == ()


@pytest.mark.parametrize("form", FRAMED)
def test_rows_around_the_data_are_left_out_with_a_warning(form):
    read = read_table(text(FRAMED[form]))
    assert_is_the_table(read)
    assert codes(read)[0] == "rows_skipped"


def test_rows_are_numbered_as_an_editor_shows_them():
    content = text(["sep=,", "Title", "", HEADER, BODY[0], "", "  ", "1,2,", *BODY[1:], "End"])
    read = read_table(content)
    assert read.file_rows.dtype == np.int64
    assert read.file_rows.tolist() == [5, *range(9, 20)]
    assert "rows 2, 20" in read.warnings[0].detail
    assert 'row 8, with no value for "y"' in read.warnings[1].detail


def test_a_file_without_a_header_keeps_its_first_row():
    read = read_table(text(lines(" ")[1:]))
    assert read.table.X.tolist() == [row[:2] for row in ROWS]
    assert (read.target, codes(read)) == ("column_3", ["no_header"])


@pytest.mark.parametrize("header", ["0,1,2", "400,410,y"])
def test_numbers_can_be_names(header):
    read = read_table(text([header, *BODY]))
    assert [*read.table.feature_names, read.target] == header.split(",")
    assert codes(read) == ["numbers_in_header"]


@pytest.mark.parametrize("row", ["1,2", "1,2,3,5"])
def test_a_row_of_another_length_is_refused(row):
    error = refusal(text([*lines()[:5], row, *lines()[5:]]))
    assert (error.code, error.detail[:6]) == ("uneven_row", "Row 6 ")


def test_a_cell_may_span_lines_but_not_swallow_rows():
    notes = ["ok"] * 12
    notes[3] = '"two\nlines"'
    table = read_table(text(with_column("note", notes))).table
    assert (table.columns[0].labels, len(table.y)) == (("ok", "two lines"), 12)
    notes[3], notes[6] = '"open', 'shut"'
    error = refusal(text(with_column("note", notes)))
    assert (error.code, error.detail[:6]) == ("unclosed_quote", "Row 5,")


def test_a_quote_that_never_closes_is_refused():
    rows = [line + ",ok" for line in lines()]
    assert refusal(text([*rows, '1,2,3,"open', *rows[1:]])).code == "unclosed_quote"
    assert refusal(text([*lines(), '"1,2,3', *BODY])).code == "unclosed_quote"


@pytest.mark.parametrize("totals", ["34.5,18408,126.5", ",,126.5", "2.875,18408,126.5"])
@pytest.mark.parametrize("place", [1, 13])
def test_totals_without_a_label_are_left_out(totals, place):
    read = read_table(text([*lines()[:place], totals, *lines()[place:]]))
    assert_is_the_table(read)
    assert codes(read) == ["rows_skipped"]


def test_subtotals_are_left_out_but_a_label_that_adds_up_nothing_stays():
    rows = [["site", *NAMES]]
    for site, part in ("North", ROWS[:6]), ("Total Oil", ROWS[6:]):
        rows += [*([site, *row] for row in part), [f"{site} Total", *np.sum(part, axis=0)]]
    table = read_table(text([",".join(map(str, row)) for row in rows])).table
    assert table.columns[0].labels == ("North", "Total Oil")
    assert table.y.tolist() == [row[2] for row in ROWS]


def test_decimal_commas_between_commas_are_refused():
    error = refusal(text(lines(",", lambda value: str(value).replace(".", ","))))
    assert error.code == "uneven_row"
    assert "row 1 has 3 names, but the rows below have 6 cells" in error.detail
