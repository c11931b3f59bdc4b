from playwright.sync_api import expect

from roids_client import Client
from tests.support.pages import button, downloaded, section, take_refusals
from tests.support.server import Server
from tests.support.tables import BRAKING, SCRIPT


def test_a_study_is_set_up_once_read_and_deleted(page, server, client, complaints):
    page.goto(f"{server.url}/ui/studies")
    page.get_by_role("link", name="Start a study").click()
    button(page, "Start the study").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick at least one problem")
    name = SCRIPT + " by form"
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("nguyen6-even-outliers").check()
    page.get_by_label("Repetitions").fill("2")
    page.get_by_role("checkbox", name="rds:").uncheck()
    page.get_by_text("More settings").click()
    page.get_by_label("Population size").fill("30")
    page.get_by_role("textbox", name="Generations", exact=True).fill("8")
    page.get_by_role("button", name="Add a variant").click()
    page.get_by_label("Variant's name").fill("wary")
    share = page.locator(".variant").get_by_label("Share excluded")
    share.fill("1")
    button(page, "Start the study").click()
    expect(page.get_by_role("alert")).to_contain_text("“Share excluded as outliers”: it must be")
    expect(share).to_be_focused()
    take_refusals(complaints, 422)
    share.fill("0.2")
    button(page, "Start the study").dblclick(delay=40)

    page.get_by_role("link", name="Markdown").focus()
    expect(page.get_by_text("100%, 6 of 6 runs done")).to_be_visible()
    (study,) = client.studies.list(name=name)
    expect(page.locator(".verdict")).to_have_text(study.reload().tables.verdict)
    expect(page.get_by_role("link", name="Markdown")).to_be_focused()
    expect(section(page, "Significance tests").locator("td:nth-child(2)")).to_have_text(
        ["roids against ids", "roids against wary", "ids against wary"]
    )
    best = min(study.tables.medians, key=lambda each: each.median)
    marked = section(page, "Median test error and cost").locator("td strong").first
    assert float(marked.text_content()) == float(f"{best.median:.3g}")
    expect(marked.locator("..")).to_contain_text(f"{best.evaluations:,} evaluations")
    page.get_by_text("Settings", exact=True).click()
    expect(page.get_by_role("row", name="outlier_rate").locator("td").last).to_have_text("0.2")
    expect(page.get_by_role("row", name="population_size").locator("td").last).to_have_text("30")
    markdown = page.get_by_role("link", name="Markdown")
    assert downloaded(page, markdown) == ("tables.md", study.export("markdown"))

    page.get_by_role("link", name="Read the report").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.get_by_role("img", name="Box plots")).to_be_visible()
    page.go_back()
    button(page, "Delete").click()
    expect(page.get_by_role("heading", name="Studies")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_text(
        "There is no such study. It may have been deleted."
    )
    take_refusals(complaints, 404)


def test_an_uploaded_data_set_is_found_among_many_and_names_its_study(page, tmp_path, complaints):
    with Server(tmp_path) as server, Client(server.url) as client:
        page.goto(f"{server.url}/ui/datasets")
        page.get_by_role("link", name="Upload a data set").click()
        page.get_by_label("Your file").set_input_files(BRAKING)
        page.get_by_label("Name", exact=True).fill("wet track")
        button(page, "Upload").click()
        expect(page.get_by_role("row", name="wet track")).to_contain_text("distance")
        assert client.runs.list() == []

        rows = b"x,y\n" + b"".join(b"%d,%d\n" % (i, i * i) for i in range(12))
        (other := tmp_path / "other.csv").write_bytes(rows)
        for _ in range(100):
            client.datasets.create(other)
        page.goto(f"{server.url}/ui/studies/new")
        page.get_by_label("wet track").check()
        page.get_by_label("Name", exact=True).fill("tyres")
        button(page, "Upload a data set").click()
        page.get_by_label("Your file").set_input_files(BRAKING)
        button(page, "Upload").click()
        expect(page.get_by_role("checkbox", name=BRAKING.name)).to_be_checked()
        button(page, "Start the study").click()
        button(page, "Pause").click()
        expect(page.locator(".status")).to_have_text("paused")
        page.get_by_role("link", name="See its runs").click()
        expect(page.locator("td:nth-child(2)")).to_contain_text([BRAKING.name, "wet track"])

        page.goto(f"{server.url}/ui/datasets")
        page.get_by_label("Search").fill("WET")
        with page.expect_navigation():
            button(page, "Filter").click()
        button(page, "Delete").click()
        refusal = page.get_by_role("row", name="wet track").get_by_role("alert")
        expect(refusal).to_be_in_viewport()
        refusal.get_by_role("link", name="tyres").click()
        expect(page.get_by_role("heading", name="tyres")).to_be_visible()
        take_refusals(complaints, 409)
        page.close()
