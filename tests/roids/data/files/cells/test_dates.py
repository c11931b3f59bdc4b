"""Years of two digits, and dates whose pattern a file declares."""

import json
from dataclasses import replace

import numpy as np
import pytest

from roids import Model
from roids.data.encoding import Encoding, Input, date_text
from roids.data.files import read_table
from roids.data.new_rows import rows_in_memory
from roids.expression.operators import VARIABLE
from roids.expression.trees import tree_of
from tests.roids.data.files.samples import refusal, text


def dated(cells):
    return text(["day;y", *(f"{cell};{row % 5 + 0.5}" for row, cell in enumerate(cells))])


def arff(declaration, cells):
    head = ["@relation log", f"@attribute day {declaration}", "@attribute y real [0,10]", "@data"]
    return text([*head, *(f"'{cell}',{row}" for row, cell in enumerate(cells))])


def days(content, **options):
    return list(map(date_text, read_table(content, **options).table.X[:, 0]))


def read_again(column, cell):
    return date_text(rows_in_memory([[cell]], Encoding((column,), (Input(0),)), {0}).values[0, 0])


@pytest.mark.parametrize("spelling", ["15/06/{:02}", "6/15/{:02}", "15-Jun-{:02}"])
@pytest.mark.parametrize(
    "years", [range(1964, 1988), range(1995, 2040), range(1925, 2006), range(1950, 1960)]
)
def test_years_of_two_digits_make_one_span(spelling, years):
    content = dated(spelling.format(year % 100) for year in years)
    assert days(content) == [f"{year}-06-15" for year in years]


def test_years_that_go_round_the_century_are_refused():
    error = refusal(dated(f"15/06/{year:02}" for year in range(0, 100, 10)))
    assert (error.code, "four digits" in error.detail) == ("ambiguous_date", True)


@pytest.mark.parametrize(
    "expected",
    [
        [f"2024-03-{day:02}" for day in range(1, 25)],
        [f"{year}-{month:02}-01" for year in (2022, 2023) for month in range(1, 13)],
    ],
)
def test_a_year_that_may_come_first_is_refused_until_that_is_said(expected):
    content = dated(day[2:] for day in expected)
    assert "date_ymd" in refusal(content).detail
    assert days(content, kinds={"day": "date_ymd"}) == expected


@pytest.mark.parametrize(
    ("pattern", "start", "step"),
    [("%y-%m-%d", "1999-12-20", 1), ("%d/%m/%y", "2024-03-01", 1), ("%d.%m.%y", "2021-01-31", 45)],
)
@pytest.mark.parametrize("order", [np.arange(28), np.random.default_rng(0).permutation(28)])
def test_the_column_shows_where_its_year_is(pattern, start, step, order):
    expected = (np.datetime64(start) + step * order).tolist()
    assert days(dated(day.strftime(pattern) for day in expected)) == list(map(str, expected))


def test_a_mistyped_day_does_not_turn_the_column_round():
    cells = [*(f"{day}/03/24" for day in range(13, 25)), "31/04/24"]
    assert 'holds "31/04/24", not a date' in refusal(dated(cells)).detail


def test_a_model_keeps_its_century_and_its_order():
    table = read_table(dated(f"{year}-06-15" for year in range(64, 88))).table
    model = Model(tree_of([(VARIABLE, 0)]), ("day",), Encoding(table.columns, (Input(0),)))
    (column,) = Model.from_json(model.to_json()).encoding.columns
    assert [read_again(column, cell) for cell in ("30-01-02", "05-01-02", "2064-01-02")] == [
        "1930-01-02",
        "2005-01-02",
        "2064-01-02",
    ]


def test_a_model_without_a_century_reads_dates_as_when_it_was_fitted():
    encoding = {
        "columns": [{"name": "day", "kind": "date", "day_first": True}],
        "inputs": [{"column": 0}],
    }
    stored = {"format": 2, "features": ["day"], "nodes": [["variable", 0]], "encoding": encoding}
    (column,) = Model.from_json(json.dumps(stored)).encoding.columns
    cells = "02/01/1964", "02/01/75", "02/01/76"
    assert [read_again(column, cell)[:7] for cell in cells] == ["1964-01", "2075-01", "1976-01"]
    assert read_again(replace(column, day_first=False), "02/01/1850") == "1850-02-01"


def test_eight_digits_are_a_date_if_all_of_them_are():
    assert days(dated(range(20240301, 20240309)))[-1] == "2024-03-08"
    assert read_table(dated(range(20240328, 20240336))).table.X[-1, 0] == 20240335


@pytest.mark.parametrize(
    ("pattern", "spelling"),
    [
        ('"MM.dd.yyyy"', "01.{:02}.2024"),
        ("yyyyMMdd", "202401{:02}"),
        ("'dd/MM/yy' % as typed", "{:02}/01/24"),
        ('"yy-MM-dd"', "24-01-{:02}"),
        ('"d MMM yyyy h:mm a"', "{} Jan 2024 3:00 PM"),
        ("\"yyyy-MM-dd'T'HH:mm:ssZ\"", "2024-01-{:02}T06:00:00+0100"),
        ("", "2024-01-{:02}T00:00:00"),
    ],
)
def test_arff_dates_are_read_as_they_are_declared(pattern, spelling):
    content = arff(f"date {pattern}", map(spelling.format, range(1, 9)))
    assert days(content) == [f"2024-01-{day:02}" for day in range(1, 9)]


def test_new_rows_are_read_in_the_declared_order():
    table = read_table(arff("date MM.dd.yyyy", map("01.0{}.2024".format, range(1, 9)))).table
    assert read_again(table.columns[0], "01.02.2024") == "2024-01-02"


def test_an_arff_date_against_its_pattern_is_refused():
    detail = refusal(arff("date yyyyMMdd", ["20240101"] * 6 + ["1 May"])).detail
    assert detail.startswith('Row 11, column "day" holds "1 May"')


@pytest.mark.parametrize("kind", ["real [0,10]", "INTEGER[1, 5]", "numeric (0,inf) % a note"])
def test_an_arff_number_may_have_a_range(kind):
    assert read_table(arff(kind, ["1.5", "2"] * 4)).table.X[:2, 0].tolist() == [1.5, 2]
