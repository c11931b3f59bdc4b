import numpy as np
import pandas as pd
import pytest

from roids.data.arrays import table_from
from roids.data.encoding import Encoding, Input
from roids.data.files import read_table
from roids.data.new_rows import rows_in_memory
from roids.data.split import split
from tests.roids.data.files.samples import codes, parquet, refusal, text, with_column, xlsx
from tests.support.mixed import animals

NEW_YEAR = 19_723  # 2024-01-01, in days since 1970.


def first_column(cells, **options):
    read = read_table(text(with_column("first", cells, ";")), **options)
    return read.table.columns[0], read.table.X[:, 0].tolist()


@pytest.mark.parametrize(
    "spelling",
    ["2024-01-{:02}", "{}/1/2024", "1/{}/24", "{:02}.01.2024", "{} Jan 2024", "January {}, 2024"],
)
def test_dates_are_read_however_they_are_spelled(spelling):
    column, days = first_column([spelling.format(day) for day in range(5, 17)])
    assert (column.kind, days) == ("date", list(range(NEW_YEAR + 4, NEW_YEAR + 16)))


def test_times_and_zones_count():
    _, days = first_column(["2024-01-01T18:00:00+06:00", "2024-01-01 6:00 PM"] * 6)
    assert days[:2] == [NEW_YEAR + 0.5, NEW_YEAR + 0.75]


def test_an_ambiguous_date_is_refused_until_its_order_is_given():
    cells = [f"{day:02}/01/2024" for day in range(1, 13)]
    assert refusal(text(with_column("first", cells))).code == "ambiguous_date"
    assert first_column(cells, kinds={"first": "date_dmy"})[1][1] == NEW_YEAR + 1
    assert first_column(cells, kinds={"first": "date_mdy"})[1][1] == NEW_YEAR + 31


def test_labels_are_one_whatever_their_case_and_spaces_and_none_is_a_label():
    column, values = first_column(["Drug A", " drug  a", "Drug A", "None", "NA", "None"] * 2)
    assert (column.labels, column.has_gaps) == (("Drug A", "None"), True)
    np.testing.assert_array_equal(values[:6], [0, 0, 0, 1, np.nan, 1])


@pytest.mark.parametrize(
    ("spelling", "unit", "factor"),
    [("{} km/h", "km/h", 1), ("{}%", "%", 1), ("${},000", "$", 1000)],
)
def test_a_column_with_one_unit_holds_numbers(spelling, unit, factor):
    column, values = first_column([spelling.format(number) for number in range(3, 15)])
    assert (column.unit, values) == (unit, [number * factor for number in range(3, 15)])


def test_identifiers_are_left_out_with_a_warning():
    read = read_table(text(with_column("name", [f"Ann {c}" for c in "ABCDEFGHIJKL"])))
    assert (read.table.feature_names, codes(read)) == (("speed", "load"), ["text_column"])


def test_the_last_column_of_numbers_is_the_target_but_yes_and_no_come_before_it():
    remarks = read_table(parquet(remark=["fine", "redo", "?!"] * 4))
    assert (remarks.target, codes(remarks)[0]) == ("y", "target_assumed")
    answers = read_table(parquet(sold=["Yes", "No"] * 6)).table
    assert (answers.classes, answers.y[:2].tolist()) == (("No", "Yes"), [1, 0])


def test_every_format_gives_the_table_of_the_data_frame(tmp_path):
    frame, mass = animals(40)
    frame = frame.drop(columns="gears").assign(site=frame.site.str.lstrip("="))
    expected, whole = table_from(frame, mass)[0], frame.assign(mass=mass)
    rows = whole.astype(object).where(whole.notna(), None).to_numpy().tolist()
    files = whole.to_csv().encode(), whole.to_parquet(), xlsx(sheet=[list(whole), *rows])
    for content in files:
        table = read_table(content).table
        np.testing.assert_array_equal(table.X, expected.X)
        assert [each.kind for each in table.columns] == [each.kind for each in expected.columns]


def test_test_rows_lend_nothing_to_the_inputs():
    frame, mass = animals()
    data = split(table_from(frame, mass)[0], 0)
    mass = mass.copy()
    frame.loc[data.test, ["age", "site"]], mass[data.test] = (1000, "elsewhere"), -1e6
    assert split(table_from(frame, mass)[0], 0).encoding.inputs == data.encoding.inputs


def test_each_row_is_held_out_by_one_fold_unless_it_has_no_weight():
    table = table_from(*animals(23), weights=np.arange(23))[0]
    parts = [split(table, 1).fold(1, number, 5) for number in range(5)]
    assert sorted(np.concatenate([part.test for part in parts])) == list(range(1, 23))
    assert not any(set(part.test) & set(part.fitted) for part in parts)


@pytest.mark.parametrize("labels", [("N", "S"), ("north", "south")])
def test_a_first_row_with_labels_is_data_whatever_its_number(labels):
    def file(first):
        rows = (f"{labels[row % 2]},{row},{'Yes' if row % 3 else 'No'}" for row in range(12))
        return text(["region,x,sold", f"{labels[0]},{first},Yes", *rows])

    assert read_table(file("n/a")).file_rows.tolist() == list(range(2, 15))
    assert 'Row 2, column "x" holds "about 5"' in refusal(file("about 5")).detail


def test_full_width_letters_and_digits_are_the_usual_ones():
    column, values = first_column(["A1", "A1", "\uff41\uff11", "m²", "m2", "m2"] * 2)
    assert (column.labels, values[:4]) == (("A1", "m2", "m²"), [0, 0, 0, 2])
    assert first_column(["\uff11\uff12\uff0e\uff15", "3"] * 6)[1][:2] == [12.5, 3]


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [("1:02:03", 3723), ("02:03.5", 123.5), ("-0:00:30", -30), ("2 days 00:00:01", 172_801)],
)
def test_a_duration_is_a_number_of_days(cell, seconds):
    column, days = first_column([cell, "0:00:00"] * 6)
    assert (column.unit, days[:2]) == ("days", [pytest.approx(seconds / 86_400), 0])


def test_hours_and_minutes_are_days_but_ratios_are_labels():
    assert first_column([f"{hour}:00" for hour in range(0, 72, 6)])[1][:3] == [0, 0.25, 0.5]
    assert first_column(["1:10", "1:20", "1:100"] * 4)[0].labels == ("1:10", "1:100", "1:20")


def test_a_data_frame_of_numbers_alone_is_read_as_its_file_is():
    frame = pd.DataFrame(
        {"id": range(12), "day": range(20240101, 20240113), "depth": [-999, *range(30, 41)]}
    )
    y = np.arange(12.0) ** 2
    table = table_from(frame, y)[0]
    assert [column.kind for column in table.columns] == ["unused", "date", "number"]
    file = read_table(frame.assign(y=y).to_csv(index=False).encode()).table
    np.testing.assert_array_equal(table.X[:, 1:], file.X)
    again = rows_in_memory(frame[["depth"]], Encoding(table.columns[2:], (Input(0),)), {0})
    np.testing.assert_array_equal(again.values[:2, 0], [np.nan, 30])


def test_an_accent_is_the_same_however_it_is_stored():
    assert first_column(["Zu\u0308rich", "Zürich", "Bern"] * 4)[0].labels == ("Bern", "Zürich")
