import os
import re

from playwright.sync_api import expect

from tests.roids.data.files.samples import xlsx
from tests.support.pages import button, section, take_refusals
from tests.support.tables import BRAKING


def choose(page, server, file):
    page.goto(f"{server.url}/ui")
    page.get_by_label("Your file").set_input_files(file)
    expect(page.get_by_label("Column to predict")).to_be_visible()


def test_a_mended_file_is_asked_for_again_and_back_gives_the_form(
    page, server, client, tmp_path, complaints
):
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

    page.go_back()
    expect(page.get_by_label("Column to predict")).to_be_visible()


def test_bad_settings_are_explained_in_the_words_of_the_page(page, server, complaints):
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


def test_the_sheet_that_is_shown_is_fitted_with_its_groups(page, server, client, tmp_path):
    file, header = tmp_path / "two.xlsx", ["x", "mouse", "y"]
    rows = [[row / 2, f"m{row // 4}", 3 * row] for row in range(40)]
    file.write_bytes(xlsx(Calibration=[header, *rows[:8]], Measurements=[header, *rows]))
    choose(page, server, file)
    expect(page.get_by_role("combobox", name="Sheet")).to_have_value("Measurements")
    page.get_by_label("Column of groups").select_option(label="mouse")
    expect(page.get_by_role("checkbox", name="mouse")).to_have_count(0)
    button(page, "Find a formula").click()
    name = 'two.xlsx, sheet "Measurements"'
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    (run,) = client.runs.list(name=name)
    dataset = client.datasets.get(run.dataset_id)
    assert (dataset.sheet, dataset.n_rows) == ("Measurements", 40)
    assert (dataset.group, dataset.features) == ("mouse", ["x"])

    page.goto(f"{server.url}/ui/studies/new")
    expect(page.get_by_role("checkbox", name=name)).to_have_accessible_name(re.compile("by mouse"))


def test_an_ambiguous_date_is_explained_in_the_words_of_the_page(page, server, tmp_path):
    lines = ["sold,price", *(f"0{1 + i % 9}/0{1 + i * 5 % 7}/2024,{i}" for i in range(12))]
    (file := tmp_path / "dates.csv").write_text("\n".join(lines))
    page.goto(f"{server.url}/ui")
    page.get_by_label("Your file").set_input_files(file)
    expect(page.locator(".problem")).to_contain_text("read it as “dates, day first” or “dates,")


def test_an_own_form_is_mended_and_fitted_and_a_standard_one_shows_its_errors_whole(
    page, server, tmp_path, complaints
):
    file = tmp_path / "enzyme.csv"
    rates = {conc: 200 * conc / (4 + conc) + (-1) ** conc for conc in range(1, 21)}
    file.write_text("concentration,rate\n" + "".join(f"{x},{y}\n" for x, y in rates.items()))
    choose(page, server, file)
    page.get_by_label("Your own form").fill("top*concentration/(half + concentration")
    button(page, "Find a formula").click()
    expect(page.get_by_role("alert")).to_contain_text('a ")" is missing')
    take_refusals(complaints, 422)
    page.get_by_label("Your own form").fill("top*concentration/(half + concentration)")
    button(page, "Find a formula").click()
    constants = section(page, "Constants")
    expect(constants).to_contain_text("The form is your own")
    top = constants.get_by_role("row").filter(has_text="top").get_by_role("cell").nth(1)
    assert 198 < float(top.text_content()) < 202

    choose(page, server, file)
    page.get_by_label("Your own form").fill("")
    button(page, "Find a formula").click()
    expect(constants).to_contain_text("Km: the concentration that gives half of it")
    assert constants.locator(".scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
