"""On the fitted table's own cells, an export gives the model's prediction or a visible error."""

import csv
import io
import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.formula.translate import Translator

from roids.data.files.reading import read_table
from roids.data.split import split
from roids.expression.model import Model
from roids.expression.operators import ADD, CONSTANT, MULTIPLY, VARIABLE
from roids.expression.trees import tree_of
from tests.support.missing import give_up

# Each column's cells. A spreadsheet must compute all of them.
COMPUTED = {
    "unit": ["10 kg", "12.5 kg", "7kg", "-3 kg", "0.125 kg", "8"],
    "unit with a comma": ["10,5 kg", "?", "7 kg", "", "2,25 kg", "0,125 kg"],
    "gaps": ["1.5", "?", "", "NA", "4", "-"],
    "gap code": ["1.5", "-999", "2", "3", "4", "5"],
    "percent": ["12%", "7.5%", "100%", "0%", "n/a", "3%"],
    "boolean": ["TRUE", "false", "True", "FALSE", "", "true"],
    "codes": ["01", "02", "10", "01", "2.50", "A1"],
    "labels": ["Male", "male ", "a*", "ab", "?", "female"],
    "truths": ["true", "false", "maybe", "TRUE", "maybe", "false"],
    "early": ["1850-03-01", "1899-12-31", "1900-02-28", "1900-03-01", "", "2024-02-29"],
    "month first": ["01/03/2024", "3/15/2024", "12/31/2023", "2/2/2024", "?", "07/04/2024"],
    "dots": ["01.03.1850", "15.03.1850", "31.12.1849", "2.2.1851", "07.04.1850", "1.12.1850"],
    "compact": ["20240301", "20240315", "20231231", "20240202", "20240704", "20240101"],
}
# It may refuse some of these.
OTHERS = {
    "comma": ["2,5", "10", "1,25", "0,5", "-3,75", "7"],
    "thousands": ["1,200 kg", "950.5 kg", "12,000.25 kg", "3 kg", "(5 kg)", "1.250 kg"],
    "German thousands": ["1.200 kg", "950,5 kg", "12.000 kg", "3 kg", "1,250 kg", "4 kg"],
    "money": ["$1,200", "$950", "$12,000", "$3", "-$5", "$40"],
    "bare percent": ["12%", "15", "0.5", "7%", "9%", "30%"],
    "day first": ["01/03/2024", "15/03/2024", "31/12/2023", "2/2/2024", "07/04/2024", "1/12/2024"],
    "short years": ["15/06/24", "15/06/28", "15/06/31", "01/02/35", "15/06/40", "20/06/26"],
    "year first": ["64-03-01", "64-03-02", "64-04-13", "65-05-24", "65-06-05", "66-07-06"],
    "months": ["1 Mar 2024", "Mar 5, 2024", "15-Jun-24", "Jul 2024", "2024-08", "2 May 2024"],
    "times": [f"2024-03-01{time}" for time in (" 12:30", "T06:00:00Z", " 1:05 pm", "T01:00+02:00")],
    "durations": ["1:02:03", "0:00:30", "26:00:00", "2 days 01:00:00", "0:10:00.5", "3:00:00"],
    "alike": ["01", "1", "02", "2", "x", "1-2"],
}
COLUMNS = COMPUTED | OTHERS
KINDS = dict.fromkeys(["codes", "alike"], "category") | {"year first": "date_ymd"}
N_ROWS = 36


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def fitted(name):
    """The rows of a table with this column, a model of its every input, and what that predicts."""
    cells = (COLUMNS[name] * 9)[:N_ROWS]
    rows = [[name, "other", "y"], *([cell, "1.5", len(cell)] for cell in cells)]
    kinds = {name: KINDS[name]} if name in KINDS else None
    table = read_table(as_csv(rows).encode(), target="y", drop=["other"], kinds=kinds).table
    data = split(table, 0, 0)
    nodes = [(CONSTANT, 0.5)]
    for at in range(len(data.encoding.inputs)):
        nodes = [(ADD, 0), *nodes, (MULTIPLY, 0), (CONSTANT, at + 1), (VARIABLE, at)]
    model = Model(tree_of(nodes), (name,), data.encoding)
    return rows, model, model.of_inputs(data.encoding.apply(table.X))


def python_export(model):
    exec(model.export("python"), names := {})
    return names["predict"]


@pytest.mark.parametrize("name", COLUMNS)
def test_python_reads_them_as_text_and_as_pandas_does(name):
    rows, model, expected = fitted(name)
    predict = python_export(model)
    np.testing.assert_allclose(predict([row[:1] for row in rows[1:]]), expected, 1e-12)
    np.testing.assert_allclose(predict(pd.read_csv(io.StringIO(as_csv(rows)))), expected, 1e-12)


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [
        ("unit", ["10 g"], "not a number in kg"),
        ("gaps", ["1,234"], "decimals or thousands"),
        ("gaps", ["1", "2"], "one cell for each"),
        ("early", ["01/03/2024"], "day or the month"),
        ("day first", ["03/15/2024"], "not a date"),
        ("alike", [1], "Several labels"),
    ],
)
def test_python_names_what_it_cannot_read(name, row, cause):
    with pytest.raises(ValueError, match=cause):
        python_export(fitted(name)[1])([row])


def test_python_takes_1_for_01_and_warns_of_a_stand_in():
    _, model, expected = fitted("codes")
    predict = python_export(model)
    assert predict([[1], [2.0]]) == pytest.approx(expected[:2])
    assert eval(model.formula, vars(np) | {"x0": np.array([1, 2])}) == pytest.approx(expected[:2])
    with pytest.warns(UserWarning, match="never saw"):
        assert np.isfinite(predict([["new"]])).all()
    assert np.isnan(predict([[""]])).all()


def calculated(folder, name, *options):
    """The rows of a file, as LibreOffice shows them."""
    if not shutil.which("soffice"):
        give_up("soffice is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", *options, "--convert-to", "csv", "--outdir", "out"]
    subprocess.run([*command, name], cwd=folder, check=True, capture_output=True, timeout=200)
    return list(csv.reader((folder / "out" / "rows.csv").read_text(errors="replace").splitlines()))


@pytest.mark.parametrize("opened", ["as text", "with numbers and dates detected"])
def test_a_spreadsheet_computes_them_or_shows_an_error(tmp_path, opened):
    strangers = {"codes": "03", "labels": "a?", "unit": "10 g", "gaps": "many", "comma": ""}
    strangers |= {"dots": "31.02.1850", "boolean": "*", "early": "01/03/24x"}
    cases = {name: fitted(name) for name in COLUMNS}
    sheet = openpyxl.Workbook().active
    for place, (name, (rows, model, _)) in enumerate(cases.items()):
        formula = Translator(model.export("spreadsheet"), "A2")
        for at, cell in enumerate([row[0] for row in rows[1:7]] + [strangers.get(name, "z")], 1):
            source = sheet.cell(at, 2 * place + 1, cell or None)
            moved = formula.translate_formula(source.coordinate)[1:]
            sheet.cell(at, 2 * place + 2, f'=TEXT({moved},"0.000000000")')
    if opened == "as text":
        sheet.parent.save(tmp_path / "rows.xlsx")
        shown = calculated(tmp_path, "rows.xlsx")
    else:
        (tmp_path / "rows.csv").write_text(as_csv(sheet.values))
        shown = calculated(
            tmp_path, "rows.csv", "--infilter=CSV:44,34,76,1,,1033,false,true,,,,,true"
        )
    wrong = []
    for place, (name, (rows, _, expected)) in enumerate(cases.items()):
        *results, of_stranger = (row[2 * place + 1] for row in shown)
        assert of_stranger.startswith(("#", "Err:")), name
        for row, result, right in zip(rows[1:], results, expected, strict=False):
            if result.startswith(("#", "Err:")):
                is_number_as_text = (
                    opened == "as text" and row[0].replace(".", "").strip("-").isdigit()
                )
                is_right = name in OTHERS or is_number_as_text
            else:
                is_right = float(result) == pytest.approx(right, abs=1e-6)
            wrong += [] if is_right else [(name, row[0], result, right)]
    assert wrong == []
