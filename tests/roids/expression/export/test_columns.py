"""Every export reads categories, booleans, dates and gaps as `predict` does."""

import csv
import ctypes
import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from roids import InvalidInputError, Model
from roids.expression import operators
from roids.expression.operators import ADD, CONSTANT, MULTIPLY, NEGATE, SQUARE, VARIABLE
from roids.expression.trees import tree_of
from tests.support.missing import give_up
from tests.support.mixed import animals, model_of_every_input

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FRAME, MASS = animals()
MODEL = model_of_every_input(FRAME, MASS)
YES_NO = replace(
    MODEL,
    tree=tree_of([(MULTIPLY, 0), (CONSTANT, 1e-3), *zip(*MODEL.tree, strict=True)]),
    encoding=replace(MODEL.encoding, classes=("no", "yes")),
)
ROWS = FRAME[:14].copy()
ROWS.loc[0, ["sex", "site"]] = "unheard of"

both = pytest.mark.parametrize("model", [MODEL, YES_NO], ids=["numbers", "yes or no"])


def need(program):
    if not shutil.which(program):
        give_up(f"{program} is not installed")


def run(source):
    exec(source, names := {})
    return names


def test_the_inputs_have_the_values_that_their_names_say():
    row = FRAME[2:3].assign(length=20, sex="male", tagged=True, age=np.nan, gears=5)
    row["caught"] = FRAME.caught.min() + pd.Timedelta(days=10)
    effect = MODEL.encoding.inputs[-1].constants[MODEL.encoding.columns[4].labels.index("site 2")]
    assert MODEL.export("text").splitlines()[0] == (
        "0.5 + length + 2*[sex = male] + 3*tagged + 4*days(caught) + 5*age + 6*[age is missing]"
        " + 7*[gears = 3] + 8*[gears = 4] + 9*[gears = 5] + 10*effect(site)"
    )
    expected = 0.5 + 20 + 2 + 3 + 40 + 5 * FRAME.age.median() + 6 + 9 + 10 * effect
    assert MODEL.predict(row) == pytest.approx([expected])
    assert f"{effect:g} for site 2," in MODEL.export("text")


@both
def test_the_formula_the_python_export_and_the_saved_model_agree(model):
    expected = model.predict(ROWS)
    columns = {f"x{at}": ROWS[name].to_numpy() for at, name in enumerate(ROWS)}
    assert eval(model.formula, vars(np) | columns) == pytest.approx(expected)
    assert run(model.export("python"))["predict"](ROWS.iloc[:, ::-1]) == pytest.approx(expected)
    assert Model.from_json(model.to_json()).predict(ROWS).tolist() == expected.tolist()


@both
def test_sympy_agrees(model):
    module = run(model.export("sympy"))
    values = zip(module["symbols"], module["inputs"](ROWS.iloc[3].tolist()), strict=True)
    assert float(module["expression"].subs(values)) == pytest.approx(model.predict(ROWS)[3])


@both
def test_c_agrees(model, tmp_path):
    need("gcc")
    (tmp_path / "model.c").write_text(model.export("c"))
    command = "gcc -std=c99 -Wall -Werror -shared -fPIC model.c -o model.so -lm"
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    predict = ctypes.CDLL(tmp_path / "model.so").predict
    predict.restype = ctypes.c_double
    coded = ROWS.assign(caught=(ROWS.caught - pd.Timestamp(0)).dt.days)
    for column in model.encoding.columns:
        if column.labels:
            positions = {label: at for at, label in enumerate(column.labels)}
            coded[column.name] = ROWS[column.name].astype(str).map(positions)
    found = [predict((ctypes.c_double * 7)(*row)) for row in coded.to_numpy(float)]
    assert found == pytest.approx(model.predict(ROWS))
    for name, value in ("length", np.nan), ("gears", 5), ("sex", 0.5), ("caught", 20240301):
        row = coded.assign(**{name: value}).to_numpy(float)[3]
        assert np.isnan(predict((ctypes.c_double * 7)(*row))), name


def test_libreoffice_computes_what_predict_does(tmp_path):
    need("soffice")
    length = (VARIABLE, 0)
    shapes = [
        [(NEGATE, 0), (SQUARE, 0), length],
        [(SQUARE, 0), (ADD, 0), length, (CONSTANT, -2.5e-7)],
        *(
            [(op, 0), length, *[(CONSTANT, -1.5)] * (operator.arity - 1)]
            for op, operator in operators.OPERATORS.items()
        ),
    ]
    models = [MODEL, YES_NO, *(replace(MODEL, tree=tree_of(nodes)) for nodes in shapes)]
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(list(ROWS))
    for row in ROWS.astype(object).where(ROWS.notna(), None).to_numpy().tolist():
        sheet.append(row)
        sheet.cell(sheet.max_row, 5).data_type = "s"
        for place, model in enumerate(models, 8):
            first = sheet.cell(2, place).coordinate
            formula = openpyxl.formula.translate.Translator(model.export("spreadsheet"), first)
            cell = sheet.cell(sheet.max_row, place)
            cell.value, cell.number_format = (
                formula.translate_formula(cell.coordinate),
                "0.000000000E+00",
            )
    book.save(tmp_path / "rows.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "csv", "rows.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=200)
    _, *rows = csv.reader((tmp_path / "rows.csv").read_text().splitlines())
    expected = np.transpose([model.predict(ROWS) for model in models])
    expected[0, :2] = np.nan  # A new label.
    found = [["nan" if cell == "#N/A" else cell for cell in row[7:]] for row in rows]
    np.testing.assert_allclose(np.array(found, float), expected, rtol=1e-8)


def test_a_formula_too_long_for_a_cell_is_refused():
    nodes = [(ADD, 0), (VARIABLE, 0)] * 70 + [(VARIABLE, 0)]
    wide = [(ADD, 0)] * 400 + [(MULTIPLY, 0), (CONSTANT, 1 / 7), (VARIABLE, 0)] * 401
    for tree in nodes, wide:
        with pytest.raises(InvalidInputError, match="a cell takes 8,192 and 64"):
            Model(tree_of(tree), ("a",)).export("spreadsheet")


def test_a_latex_legend_quotes_a_label_with_no_backslash():
    columns = [
        replace(column, labels=tuple(f"{label} (wild)" for label in column.labels))
        for column in MODEL.encoding.columns
    ]
    written = replace(MODEL, encoding=replace(MODEL.encoding, columns=tuple(columns))).export(
        "latex"
    )
    assert "(wild)''" in written
    assert r'\textbackslash{}"' not in written


def test_pdflatex_sets_any_name(tmp_path):
    need("pdflatex")
    names = [
        "ΔT",
        "ρ",
        "µm²",
        "°C ± ½",
        "Größe é ç",
        "温度",
        "\\input{x} $ % ^ ~ _ # &",
        "Ω\u2126 x₁",
    ]
    names.append("".join(map(chr, [*range(1, 0x500), *range(0x2000, 0x2300)])))
    written = [Model(tree_of([(VARIABLE, 0)]), (name,)).export("latex") for name in names]
    assert written[:2] == [r"\text{$\Delta$T}", r"\text{$\rho$}"]
    for op, operator in operators.OPERATORS.items():
        nodes = [(op, 0), (VARIABLE, 0), *[(CONSTANT, -1.5e-9)] * (operator.arity - 1)]
        written.append(Model(tree_of(nodes), ("x0",)).export("latex"))
    body = "".join(
        rf"\[{text}\]" for text in [*written, MODEL.export("latex"), YES_NO.export("latex")]
    )
    page = (
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "page.tex").write_text(page)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]


@pytest.mark.parametrize("change", [{"column": 9}, {"label": 2}, {"column": 0}, {"form": "groups"}])
def test_a_damaged_encoding_is_refused(change):
    stored = json.loads(MODEL.to_json())
    stored["encoding"]["inputs"][1] |= change
    with pytest.raises(InvalidInputError, match="not a whole ROIDS model"):
        Model.from_json(json.dumps(stored))
