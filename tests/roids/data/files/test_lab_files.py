"""Files as instruments and other programs write them."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from roids.data.files import read_table
from tests.roids.data.files.samples import (
    NAMES,
    ROWS,
    assert_is_the_table,
    lines,
    refusal,
    text,
    with_column,
    xlsx,
)

SETTINGS = [
    f"{key},{value}"
    for value, key in enumerate(
        ["Gain", "Rate", "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K"]
    )
]
CERTIFICATE = [
    "Dataset Name:  Sag  (Sag.dat)",
    "Data:   1 Response Variable",
    "        2 Predictors (x = load)",
    "     Start 1   Start 2   Parameter",
    "b1 =   500    250    2.38E+02  2.70E+00",
    "b2 =   0.1    0.5    5.50E-04  7.26E-06",
    "Degrees of Freedom:   10",
    "",
]
ARFF = ["% A note", "@relation sag", *(f"@attribute {name} numeric" for name in NAMES), "@data"]
FILES = {
    "settings above": [*SETTINGS, *lines()],
    "a certificate above": [*CERTIFICATE, "Data:  " + lines("  ")[0], *lines("  ")[1:]],
    "a header as a comment": ["# run 7", "# " + lines(" ")[0], *lines(" ")[1:]],
    "a row as a comment": [*lines(" ")[:4], "# 1 2 3", *lines(" ")[4:]],
    "units below the names": [lines()[0], "mph,kg,sec", *lines()[1:]],
    "ARFF": [*ARFF, *lines()[1:]],
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("name", FILES)
def test_the_table_is_read_with_its_names(name, pack):
    assert_is_the_table(read_table(pack(text(FILES[name]))))


@pytest.mark.parametrize("name", ["settings above", "a certificate above"])
def test_five_rows_are_found_below_a_longer_preamble(name):
    table = read_table(text(FILES[name][:-7])).table
    assert (table.feature_names, table.y.tolist()) == (("speed", "load"), [r[2] for r in ROWS[:5]])


def test_another_encoding_is_named_and_never_guessed():
    content = "\n".join(lines(names=["°C", "load", "Länge"])).encode("windows-1252")
    assert "--encoding" in refusal(content).detail
    assert read_table(content, encoding="windows-1252").target == "Länge"


@pytest.mark.parametrize("code", ["-999", "-9999.0", "-99.9", "9999"])
def test_a_code_for_a_missing_value_is_a_gap_unless_the_column_is_declared_numbers(code):
    content = text(with_column("depth", [*map(str, range(20, 31)), code]))
    read = read_table(content)
    assert np.isnan(read.table.X[:, 0]).tolist() == [False] * 11 + [True]
    assert "in row 13, which was read as a missing value" in read.warnings[0].detail
    assert read_table(content, kinds={"depth": "number"}).table.X[-1, 0] == float(code)
    assert len(read_table(content, target="depth").table.y) == 11


@pytest.mark.parametrize("values", [[99, 199, 999], [120, 450, 999], [-40, -65, -99]])
def test_nines_near_the_other_values_are_a_number(values):
    table = read_table(text(with_column("x", map(str, values * 4)))).table
    assert table.X[:3, 0].tolist() == values


def test_all_mistyped_cells_are_named():
    rows = lines()
    rows[2], rows[5], rows[9] = "1O,2,3", "4,5..,6", "7,8,9o"
    detail = refusal(text(rows)).detail
    assert all(f'"{cell}"' in detail for cell in ("1O", "5..", "9o"))


def strict_workbook():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", '<workbook xmlns="http://purl.oclc.org/ooxml/x"/>')
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[{"a": 1}]', "is JSON"),
        (b"%PDF-1.7\n", "is a PDF"),
        (strict_workbook(), "Strict Open XML"),
        (xlsx(sheet=[NAMES, *([1, 2, "=A2+B2"] for _ in range(5))]), "no saved values"),
        (gzip.compress(text(lines()))[:-9], "like a gzip file"),
    ],
    ids=range(5),
)
def test_a_file_of_another_kind_is_refused_with_its_cause(content, cause):
    assert cause in refusal(content).detail
