import numpy as np
import pytest

from roids.data.files import read_table
from tests.roids.data.files.samples import (
    assert_is_the_table,
    codes,
    lines,
    refusal,
    text,
    with_column,
)


def european(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize(
    ("separator", "spell", "warnings"),
    [
        (";", lambda value: str(value).replace(".", ","), []),
        (" ", lambda value: str(value).replace(".", ","), []),
        (";", lambda value: european(value).replace(".", "\u00a0"), []),
        (",", lambda value: f"{value:E}".replace("-", "−"), []),
        (";", european, ["values_converted"]),
        (",", lambda value: f'"{value:,}"', ["values_converted"]),
        (",", lambda value: f"({-value})" if value < 0 else f"+{value}", ["values_converted"]),
    ],
)
def test_other_spellings_give_the_same_numbers(separator, spell, warnings):
    read = read_table(text(lines(separator, spell)))
    assert_is_the_table(read)
    assert codes(read) == warnings


@pytest.mark.parametrize("mark", ".,")
def test_every_float_survives_a_round_trip(mark):
    rng = np.random.default_rng(0)
    values = rng.normal(size=500) * 10.0 ** rng.integers(-320, 300, 500)
    rows = [f"{value!r};1".replace(".", mark) for value in values.tolist()]
    assert read_table(text(["x;y", *rows])).table.X[:, 0].tolist() == values.tolist()


@pytest.mark.parametrize("cell", ["1.234", "1,234"])
def test_a_mark_that_nothing_explains_is_refused(cell):
    error = refusal(text(["x;y", "7;1", *[f"{cell};2"] * 10]))
    assert error.code == "ambiguous_number"
    assert f'"{cell}" in row 3, column "x"' in error.detail


def test_a_point_that_only_some_cells_have_is_refused_between_tabs():
    assert refusal(text(["x\ty", "987\t1", *["1.234\t2"] * 10])).code == "ambiguous_number"


@pytest.mark.parametrize(("other", "value"), [("0,5", 1.234), ("0.5", 1234)])
def test_other_columns_explain_a_mark(other, value):
    assert read_table(text(["x;y", *[f"1,234;{other}"] * 10])).table.X[0, 0] == value


def test_two_decimal_marks_in_a_column_are_refused_unless_it_is_dropped():
    content = text(with_column("x", ["1.5"] * 11 + ["2,5"], ";"))
    assert '"1.5" in row 2, but "2,5" in row 13' in refusal(content).detail
    assert_is_the_table(read_table(content, drop=["x"]))


@pytest.mark.parametrize("cell", ["", "NA", "nan", "?", "#DIV/0!", "#SPILL!", "#WERT!"])
def test_a_row_with_no_target_is_left_out_with_a_warning(cell):
    read = read_table(text([lines()[0], f"1,3,{cell}", *lines()[1:]]))
    assert_is_the_table(read)
    assert codes(read) == ["missing_values"]


@pytest.mark.parametrize(
    ("row", "code", "place"),
    [
        ("1,about 2,3", "not_a_number", 'Row 2, column "load"'),
        ("1,0x10,3", "not_a_number", 'Row 2, column "load"'),
        ("1,1e999,3", "not_finite", 'Row 2, column "load"'),
        ("1,2,1e200", "invalid_target", 'Row 2, column "y"'),
    ],
)
def test_a_bad_cell_is_refused_with_its_place(row, code, place):
    error = refusal(text([lines()[0], row, *lines()[1:]]))
    assert error.code == code
    assert error.detail.startswith(place)


def test_true_and_false_are_one_and_zero():
    read = read_table(text(with_column("wet", ["TRUE", "false"] * 6)))
    assert read.table.X[:, 0].tolist() == [1, 0] * 6
    assert read.table.columns[0].kind == "boolean"
