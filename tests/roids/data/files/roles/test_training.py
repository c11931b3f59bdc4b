import subprocess
import sys

import pytest

from roids.data.files import read_table
from tests.roids.data.files.samples import (
    ROWS,
    assert_is_the_table,
    codes,
    lines,
    refusal,
    text,
    with_column,
)

COUNTER = [str(row) for row in range(12)]


@pytest.mark.parametrize("target", ["speed", " SPEED", "1"])
def test_the_target_is_named_in_any_case_or_by_position(target):
    read = read_table(text(lines()), target=target, drop=["3"])
    assert (read.target, read.table.feature_names) == ("speed", ("load",))
    assert read.table.y.tolist() == [row[0] for row in ROWS]


def test_the_default_target_is_the_last_column_that_is_not_dropped():
    assert read_table(text(lines()), drop=["Y"]).target == "load"


def test_names_stay_as_typed():
    names = ["N", "n", "lambda", "a b", "a_b", "<b>x</b>", "=1+1", "NA", "Größe"]
    read = read_table(text([",".join(names), *["1,2,3,4,5,6,7,8,9"] * 10]), target="n")
    assert read.table.feature_names == (names[0], *names[2:])
    assert read.table.y[0] == 2


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        (with_column("", COUNTER), "index_column"),
        (with_column("Unnamed: 0", COUNTER), "index_column"),
        (with_column("ID", COUNTER[::-1]), "index_column"),
        ([lines(" ")[0], *with_column("", map('"{}"'.format, COUNTER), " ")[1:]], "index_column"),
        (with_column("site", ["north"] * 12), "constant_column"),
        (with_column("rare", ["1"] + [""] * 11), "sparse_column"),
        ([lines()[0] + ",", *(line + ",5" for line in lines()[1:])], "unnamed_column"),
    ],
)
def test_a_column_that_is_no_feature_is_left_out_with_a_warning(rows, code):
    read = read_table(text(rows))
    assert_is_the_table(read)
    assert codes(read) == [code]


def test_a_quantity_that_is_named_like_an_index_is_kept():
    read = read_table(text(with_column("NO", [str(7 + row * 37 % 101) for row in range(12)])))
    assert read.table.feature_names[0] == "NO"


@pytest.mark.parametrize("ids", [("Ann", "ann ", "Bo"), ("17", "17.0", "4")])
def test_the_column_of_groups_is_no_feature_and_a_gap_is_a_group_of_its_own(ids):
    header, *rows = with_column("Subject ID", [*ids, "", "NA", ids[0]] * 2)
    read = read_table(text([header, "Cy,1,2,", *rows]), group="subject id")
    assert_is_the_table(read)
    assert read.table.group == "Subject ID"
    assert read.table.groups.tolist() == [0, 0, 1, 2, 3, 0, 0, 0, 1, 4, 5, 0]


def test_a_counter_that_may_be_time_is_kept_with_a_warning():
    read = read_table(text(with_column("t", COUNTER)))
    assert (read.table.feature_names[0], codes(read)) == ("t", ["counting_column"])


@pytest.mark.parametrize(
    ("content", "options", "code"),
    [
        (b" \n", {}, "empty_file"),
        (text(lines()[:1]), {}, "too_few_rows"),
        (text(lines()[:5]), {}, "too_few_rows"),
        (text(lines()), {"target": "4"}, "unknown_column"),
        (text(lines()), {"target": "y", "drop": ["Y"]}, "invalid_target"),
        (text(lines()), {"target": "y", "group": "y"}, "invalid_target"),
        (text(lines()), {"group": "site"}, "unknown_column"),
        (text(lines()), {"drop": ["speed", "load"]}, "no_features"),
        (text(with_column("y", ["1"] * 12)), {}, "duplicate_column"),
        (text(with_column("kind", ["a"] * 12)), {"target": "kind"}, "not_a_number"),
        ("\n".join(lines()).encode("utf-16"), {}, "not_utf8"),
        (b"PK\x03\x04 cut short", {}, "unreadable_file"),
        (b"\xd0\xcf\x11\xe0", {}, "unreadable_file"),
    ],
)
def test_each_refusal_has_its_code(content, options, code):
    assert refusal(content, **options).code == code


def test_importing_the_reader_loads_no_file_library():
    code = "import sys, roids.data.files; print({'pyarrow', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
