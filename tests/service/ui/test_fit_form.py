import os
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.roids.data.files.samples import xlsx
from tests.support.pages import PHONE, assert_fits, button, downloaded, section, take_refusals
from tests.support.tables import BRAKING


def choose(page, server, file):
    page.goto(f"{server.url}/ui")
    page.get_by_label("Your file").set_input_files(file)
    expect(page.get_by_label("Column to predict")).to_be_visible()


def test_a_mended_file_is_asked_for_again(page, server, client, tmp_path, complaints):
    file = tmp_path / "mended.csv"
    rows = "x,z,y\n" + "".join(f"{i},{i % 3},{2 * i}\n" for i in range(30))
    file.write_text(rows + '"12,3O",1,2\n')
    choose(page, server, file)
    page.get_by_role("checkbox", name="z").uncheck()
    button(page, "Find a formula").click()
    expect(page.get_by_role("alert")).to_contain_text("12,3O")
    take_refusals(complaints, 422)

    file.write_text(rows)
    os.utime(file, (1e9, 1e9))
    button(page, "Find a formula").click()
    expect(page.get_by_role("alert")).to_contain_text("has changed since you chose it")
    page.get_by_label("Your file").set_input_files(file)
    button(page, "Find a formula").click()
    expect(page.get_by_role("heading", name=file.name)).to_be_visible()
    (run,) = client.runs.list(name=file.name)
    assert client.datasets.get(run.dataset_id).features == ["x"]


def test_bad_entries_are_explained_in_the_words_of_the_page(page, server, tmp_path, complaints):
    choose(page, server, BRAKING)
    page.get_by_text("More settings").click()
    page.get_by_label("Generations").fill("0")
    page.get_by_text("More settings").click()
    button(page, "Find a formula").click()
    expect(page.get_by_role("alert")).to_contain_text("“Generations”")
    expect(page.get_by_label("Generations")).to_be_focused()

    page.get_by_label("Generations").clear()
    page.get_by_label("Most nodes").fill("5000")
    button(page, "Find a formula").click()
    expect(page.get_by_role("alert")).to_contain_text("“Most nodes in the formula” can be at most")
    take_refusals(complaints, 422)

    for box in page.get_by_role("checkbox").all():
        box.uncheck()
    button(page, "Find a formula").click()
    expect(page.get_by_role("alert")).to_have_text("Tick at least one column to predict from.")

    lines = ["sold,price", *(f"0{1 + i % 9}/0{1 + i * 5 % 7}/2024,{i}" for i in range(12))]
    (file := tmp_path / "dates.csv").write_text("\n".join(lines))
    page.get_by_label("Your file").set_input_files(file)
    expect(page.locator(".problem")).to_contain_text("read it as “dates, day first” or “dates,")


def test_back_and_a_second_fit_have_all_that_was_entered(page, server, client, tmp_path):
    file, header = tmp_path / "two.xlsx", ["y", "x", "mouse", "trust", "room", "age"]
    rows = [
        [3 * i + np.sin(i * i), i / 2, f"m{i // 4}", 1 + i % 3, i % 2, i % 7] for i in range(40)
    ]
    file.write_bytes(xlsx(Measurements=[header, *rows], Pilot=[header, *rows[:24]]))
    choose(page, server, file)
    sheet = page.get_by_role("combobox", name="Sheet")
    expect(sheet).to_have_value("Measurements")
    with page.expect_response("**/preview"):
        sheet.select_option("Pilot")
    chosen = {"to predict": "y", "of groups": "mouse", "of weights": "trust"}
    chosen = {f"Column {role}": name for role, name in chosen.items()}
    chosen |= {"Noise": "absolute: alike in all rows", "Read room as": "categories"}
    typed = {"Your own form": "a[room] + b*x", "Constant": "b", "At most": "7,5", "Seed": "3"}
    page.get_by_text("More settings").click()
    for label, text in typed.items():
        if label == "Constant":
            button(page, "Add a bound").click()
        page.get_by_role("textbox", name=re.compile(f"^{label}")).fill(text)
    for label, name in chosen.items():
        page.get_by_role("combobox", name=label).select_option(label=name)
    page.get_by_role("checkbox", name="age").uncheck()

    def assert_entered():
        expect(page.get_by_role("checkbox", name="age")).not_to_be_checked()
        expect(sheet).to_have_value("Pilot")
        for label, name in chosen.items():
            expect(page.get_by_role("combobox", name=label).locator(":checked")).to_have_text(name)
        for label, text in typed.items():
            expect(page.get_by_role("textbox", name=re.compile(f"^{label}"))).to_have_value(text)

    def fitted():
        button(page, "Find a formula").click()
        expect(page.get_by_role("heading", name='two.xlsx, sheet "Pilot"')).to_be_visible()
        return client.runs.get(page.url.rpartition("/")[2])

    first = fitted()
    said = "24 rows. With weights from “trust”. With groups from “mouse”. Bounds: b ≤ 7.5."
    expect(page.get_by_text(said)).to_be_visible()
    assert client.datasets.get(first.dataset_id).features == ["x", "room"]
    address = page.url
    page.go_back()
    assert_entered()
    page.goto(address)
    button(page, "Change and fit again").click()
    assert_entered()
    second = fitted()
    assert (second.dataset_id, second.settings) == (first.dataset_id, first.settings)

    page.evaluate("sessionStorage.clear()")  # As in another tab, which has no copy of the file.
    button(page, "Change and fit again").click()
    expect(page.locator(".notice")).to_contain_text("choose two.xlsx again")
    third = fitted()
    assert (third.dataset_id, third.settings) == (first.dataset_id, first.settings)
    page.go_back()
    page.get_by_label("Your file").set_input_files(file)
    typed["At most"] = "7.5"
    assert_entered()


def test_two_treatments_with_error_bars_give_a_picture_a_difference_and_their_doses(
    page, server, tmp_path, complaints
):
    halves, rng = {"mutant": 6, "<i>wild": 0.8}, np.random.default_rng(0)
    lines = [
        f"{dose},{strain},2,{100 / (1 + dose / half) + rng.normal(0, 2):.2f}"
        for strain, half in halves.items()
        for dose in (0, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
    ]
    (file := tmp_path / "doses.csv").write_text("\n".join(["dose,strain,sd,growth", *lines]))
    choose(page, server, file)
    page.get_by_label("Column of error bars").select_option(label="sd")
    page.get_by_label("Your own form").fill("top/(1 + dose/half[strain]")
    button(page, "Find a formula").click()
    expect(page.get_by_role("alert")).to_contain_text('a ")" is missing')
    take_refusals(complaints, 422)
    page.get_by_label("Your own form").fill("top/(1 + dose/half[strain])")
    button(page, "Find a formula").click()

    expect(page.locator(".verdict")).to_contain_text("χ²")
    expect(page.get_by_text("With error bars from “sd”")).to_be_visible()
    expect(button(page, "Search a minute longer")).to_be_hidden()
    constants = section(page, "Constants")
    difference = constants.get_by_role("row", name="half[mutant] - half[<i>wild]")
    low, high = map(float, difference.get_by_role("cell").last.text_content().split(" to "))
    assert low < 6 - 0.8 < high < low + 3

    page.wait_for_function("() => document.querySelector('.picture').naturalWidth > 0")
    name, svg = downloaded(page, page.get_by_role("link", name="Download SVG"))
    assert name.endswith(".svg")
    assert ">&lt;i&gt;wild<" in svg
    with page.expect_download() as download:
        page.get_by_role("link", name="Download PNG").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")

    inverse = section(page, "Which input gives a target")
    page.get_by_label("Target: growth").fill("50")
    button(page, "Find the input").click()
    for strain, half in halves.items():
        found = inverse.get_by_role("cell", name=f"for {strain}").text_content().split()[2]
        assert float(found) == pytest.approx(half, rel=0.2)
    page.set_viewport_size(PHONE)
    assert_fits(page)
    for box in *constants.locator(".scroll").all(), inverse.locator(".scroll"):
        assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.get_by_label("Target: growth").fill("500")
    button(page, "Find the input").click()
    expect(inverse).to_contain_text("No dose within the data's range gives 500.")
