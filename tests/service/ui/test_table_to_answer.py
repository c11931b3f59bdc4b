import csv
import io
import re

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.pages import (
    PHONE,
    assert_fits,
    button,
    downloaded,
    section,
    take_refusals,
)

STEPS = {1: 0, 2: 90_000, 3: 20_000}


def price(area, district):
    return 3000 * area + STEPS[district]


def fit(page):
    page.get_by_text("More settings").click()
    page.get_by_label("Generations").fill("5")
    page.get_by_label("Seed").fill("7")
    button(page, "Find a formula").click()
    expect(page.locator(".status")).to_have_text("succeeded")


def test_a_file_is_read_as_told_and_its_formula_predicts(page, server, tmp_path, complaints):
    rng = np.random.default_rng(0)
    rows = [[40 + i % 83, 1 + i % 3] for i in range(240)]
    rows = [[*row, price(*row) + round(rng.normal(0, 500))] for row in rows]
    rows[8][2] = 5348613
    lines = ["Fläche,district,=price", *(",".join(map(str, row)) for row in rows)]
    (file := tmp_path / "flats.csv").write_text("\n".join(lines), "windows-1252")
    page.goto(f"{server.url}/ui")
    page.get_by_label("Your file").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("Under “Encoding”")
    take_refusals(complaints, 422)
    page.get_by_label("Encoding").select_option("windows-1252")
    with page.expect_response("**/preview"):
        page.get_by_label("Read district as").select_option("category")
    fit(page)

    expect(page.locator(".verdict").first).to_contain_text("R²")
    expect(section(page, "Columns").locator("td")).to_have_text(
        ["Fläche", "numbers", "yes", "district", "categories: 1, 2, 3", "yes"]
    )
    residuals = section(page, "Largest residuals")
    expect(residuals.get_by_role("row", name="10, suspect")).to_contain_text("5348613")
    _, text = downloaded(page, residuals.get_by_role("link"))
    assert text.splitlines()[1].startswith("10,48,3,5348613,")
    page.get_by_label("Export as").select_option("spreadsheet")
    expect(page.locator("main pre")).to_contain_text("A2")

    typed = section(page, "Predict from values")
    typed.get_by_label("Fläche").fill("100")
    typed.get_by_label("district").select_option("2")
    button(page, "Predict").click()
    shown = typed.locator(".verdict").text_content().rpartition("= ")[2]
    assert float(shown) == pytest.approx(price(100, 2), abs=500)
    ends = typed.get_by_text("95% interval for a new row").text_content().rpartition(": ")[2]
    lower, upper = map(float, ends.split(" to "))
    assert lower <= float(shown) <= upper

    typed.get_by_label("Fläche").fill("900")
    expect(typed.locator(".verdict")).to_have_count(0)
    button(page, "Predict").click()
    expect(typed.locator(".notice")).to_contain_text("40 to 122. The formula may be far off")

    (new := tmp_path / "new.csv").write_text("ID,district,Fläche\n=a,3,50\nb,1,900\n", "utf-8")
    page.get_by_label("File with new rows").set_input_files(new)
    button(page, "Predict its rows").click()
    expect(section(page, "Predict for a file").locator(".notice")).to_contain_text("Fläche")
    _, text = downloaded(page, button(page, "Download the predictions"))
    header, first, _ = csv.reader(io.StringIO(text))
    assert header[:5] == ["row", "ID", "district", "Fläche", "predicted =price"]
    assert (header[5:], first[:4]) == (["lower 95%", "upper 95%"], ["2", "'=a", "3", "50"])
    assert float(first[4]) == pytest.approx(price(50, 3), abs=500)

    lines = ["Fläche;2025;district;note", "50,5;-2,5;3;-A1", "60;+1.234,5;1;@x,y"]
    (new := tmp_path / "neu.csv").write_text("\n".join(lines), "utf-8")
    page.get_by_label("File with new rows").set_input_files(new)
    button(page, "Predict its rows").click()
    _, text = downloaded(page, button(page, "Download the predictions"))
    header, first, second = csv.reader(io.StringIO(text), delimiter=";")
    assert header[1:5] == lines[0].split(";")
    assert first[1:5] == ["50,5", "-2,5", "3", "'-A1"]
    assert second[1:5] == ["60", "+1.234,5", "1", "'@x,y"]
    assert all(re.fullmatch(r"\d+(,\d+)?", cell) for cell in first[5:])
    assert float(first[5].replace(",", ".")) == pytest.approx(price(50.5, 3), abs=500)
    page.set_viewport_size(PHONE)
    assert_fits(page)


def test_a_chosen_sheet_with_two_classes_gives_probabilities(page, server, tmp_path):
    book, rng = openpyxl.Workbook(), np.random.default_rng(0)
    trial = book.create_sheet("trial")
    book.active.append(["a", "b"])
    trial.append(["dose", "cured"])
    for dose in np.linspace(0, 10, 220):
        book.active.append([dose, 2 * dose])
        trial.append([dose, "Yes" if dose + rng.logistic() > 5 else "No"])
    book.save(file := tmp_path / "book.xlsx")
    page.goto(f"{server.url}/ui")
    page.get_by_label("Your file").set_input_files(file)
    expect(page.get_by_label("Read a as")).to_be_visible()
    page.get_by_label("Sheet").select_option("trial")
    expect(page.get_by_label("Read dose as")).to_be_visible()
    page.get_by_label("Column to predict").select_option(label="cured")
    fit(page)
    expect(page.locator(".tiles")).to_contain_text("AUC")
    expect(page.locator(".formula")).to_contain_text("log-odds(cured = Yes)")
    expect(section(page, "Formula")).to_contain_text("The log-odds are 0 where Yes and No are")
    expect(section(page, "Formula")).not_to_contain_text(re.compile(r"\d{7}"))
    expect(page.get_by_role("img", name="The error in each")).to_have_count(0)
    page.get_by_role("textbox", name="dose").fill("9.5")
    button(page, "Predict").click()
    result = section(page, "Predict from values").locator(".verdict")
    expect(result).to_contain_text("probability of Yes = 0.9")
    _, svg = downloaded(page, page.get_by_role("link", name="Download SVG"))
    assert ">probability of cured = Yes<" in svg


def test_a_formula_of_unix_time_holds_as_it_is_typeset(page, server, client):
    seconds = 1_700_003_600 + 60.0 * np.arange(60)
    warmth = 20 + (seconds - seconds[0]) / 240
    run = client.runs.create(X=seconds[:, None], y=warmth, seed=7, gp={"generations": 10}).wait()
    page.goto(f"{server.url}/ui/runs/{run.id}")
    expect(page.get_by_text("No row is suspect")).to_be_visible()
    expect(section(page, "Largest residuals").locator("tbody tr")).to_have_count(10)
    markup = page.locator(".formula").inner_html()
    signs = {"·": "*", "×": "*", "−": "-", " ": ""}
    text = re.sub("<msup><mn>10</mn><mn>(.*?)</mn>", r"10**(\1)", markup)
    text = re.sub("<mfrac>(<mrow>.*?</mrow>)(<mrow>.*?</mrow>)</mfrac>", r"(\1)/(\2)", text)
    text = re.sub("<.*?>", "", text).translate(str.maketrans(signs)).removeprefix("y=")
    assert eval(text, {"x0": seconds[0]}) == pytest.approx(20, abs=0.05)
