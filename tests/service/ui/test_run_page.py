import pytest
from playwright.sync_api import expect

from roids import Model
from tests.support.pages import PHONE, assert_fits, button, downloaded
from tests.support.server import eventually
from tests.support.tables import BRAKING, SCRIPT

ENDLESS = {"problem": "friedman1", "preset": "paper", "seed": 1, "gp": {"generations": 10**6}}


@pytest.fixture(scope="module")
def run(client):
    dataset = client.datasets.create(BRAKING)
    return client.runs.create(dataset_id=dataset.id, seed=7, gp={"generations": 20}).wait()


def test_the_download_and_the_copy_are_the_formula_shown(page, server, run, complaints):
    page.context.grant_permissions(["clipboard-read"])
    small, other = [model for model in run.front() if not model.is_chosen][:2]
    page.goto(f"{server.url}/ui/runs/{run.id}")
    sizes = page.get_by_role("combobox", name="Size")
    sizes.select_option(str(small.size))
    page.wait_for_url(f"**?size={small.size}")
    page.reload()
    expect(sizes).to_have_value(str(small.size))

    page.route("**/fit?*", lambda route: route.abort())
    sizes.select_option(str(other.size))
    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    expect(sizes).to_have_value(str(small.size))
    assert "net::ERR_" in complaints.pop()

    page.get_by_label("Export as").select_option("json")
    name, text = downloaded(page, button(page, "Download"))
    assert name == f"formula-{small.size}-nodes.json"
    assert Model.from_json(text).formula == small.formula
    page.get_by_label("Export as").select_option("python")
    button(page, "Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == run.export("python", size=small.size)


def test_a_run_is_renamed_while_its_history_loads_and_is_listed_with_its_target(page, server, run):
    page.route("**/history?*", lambda route: None)
    page.goto(f"{server.url}/ui/runs/{run.id}")
    expect(page.get_by_role("img", name="The error in each")).to_have_text("Loading…")
    expect(page.get_by_role("option").first).to_contain_text("1 node,")
    button(page, "Rename").click()
    page.keyboard.type(SCRIPT + " again\n")
    expect(page.get_by_role("heading", level=1)).to_have_text(SCRIPT + " again")
    page.get_by_role("link", name="Runs", exact=True).click()
    cells = page.get_by_role("row", name=SCRIPT + " again").locator("td")
    expect(cells).to_contain_text(["distance", "succeeded", "20", "4"])


def test_a_run_keeps_its_notices_and_searches_longer_without_its_data_set(
    page, server, client, tmp_path
):
    (file := tmp_path / "gap.csv").write_text(BRAKING.read_text() + "50,,3,20\n")
    dataset = client.datasets.create(file)
    run = client.runs.create(dataset_id=dataset.id, gp={"generations": 1}).wait()
    client.datasets.delete(dataset.id)
    page.goto(f"{server.url}/ui/runs/{run.id}")
    expect(page.locator(".notice")).to_have_text(dataset.warnings[0].detail)
    expect(page.locator(".formula")).to_contain_text("distance")
    button(page, "Search a minute longer").click()
    button(page, "Cancel").click()
    expect(page.locator(".status")).to_have_text("cancelled")
    assert run.id not in page.url
    page.get_by_role("link", name="the run that it goes on from").click()
    page.wait_for_url(f"**/{run.id}")


def test_a_double_click_pauses_and_a_long_formula_wraps(page, server, client):
    run = client.runs.create(**ENDLESS)
    eventually(lambda: run.reload().result and run.result.size > 100)
    page.goto(f"{server.url}/ui/runs/{run.id}")
    button(page, "Pause").click()
    expect(button(page, "Resume")).to_be_enabled()
    button(page, "Resume").dispatch_event("click", {"detail": 2})  # As a slow second click comes.
    formula = page.locator(".formula")
    expect(formula).to_be_visible()
    for size in ({"width": 1280, "height": 800}, PHONE):
        page.set_viewport_size(size)
        page.wait_for_function("f => f.scrollWidth <= f.clientWidth", arg=formula.element_handle())
        assert_fits(page)
    assert run.reload().status == "paused"
    page.close()  # It may still be loading its picture.
    run.delete()
