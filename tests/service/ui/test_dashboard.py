import re

import httpx
import pytest
from playwright.sync_api import expect

from roids_client import Client
from tests.support.pages import PHONE, assert_fits, section, traces
from tests.support.server import Server
from tests.support.tables import BRAKING, MISTYPED_ROWS, SCRIPT, with_hostile_names

CURVE = """document.querySelector('[aria-label^="The mean size"]')"""


def test_from_upload_to_formula_with_names_that_stay_text(page, server, client, tmp_path):
    file = with_hostile_names(tmp_path)
    page.goto(server.url)
    page.get_by_label("Your file").set_input_files(file)
    expect(page.get_by_label("Column to predict").locator(":checked")).to_have_text("<b>y</b>")
    page.get_by_role("checkbox", name="heat").uncheck()
    page.get_by_text("More settings").click()
    page.get_by_label("Generations").fill("20")
    page.get_by_label("Seed").fill("7")
    page.get_by_label("Seed").press("Enter")

    expect(page.locator(".status")).to_have_text("succeeded")
    run = client.runs.get(page.url.rpartition("/")[2])
    assert list(run.result.variables.values()) == [SCRIPT, "=1+1"]
    expect(page.get_by_role("heading", level=1)).to_have_text(file.name)
    expect(page.locator("main code")).to_have_text(run.export("text"))
    assert set(page.locator("mtext").all_text_contents()) == {SCRIPT, "=1+1", "<b>y</b>"}
    assert page.locator("main :is(script, b, img:not(.picture))").count() == 0
    suspects = section(page, "Largest residuals").locator(".problem").all_text_contents()
    assert set(suspects) == {f"{row}, suspect" for row in MISTYPED_ROWS}
    page.wait_for_function(f"() => {CURVE}.data?.[0].x.length === {run.generation}")

    page.set_viewport_size(PHONE)
    assert_fits(page)
    for name in ("Runs", "Data sets"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("cell", name=file.name).first).to_be_visible()
        expect(page.locator("td:last-child").first).to_be_in_viewport(ratio=1)
        assert_fits(page)


def test_a_run_is_watched_paused_resumed_and_cancelled_by_keyboard(
    page, server, client, complaints
):
    run = client.runs.create(
        problem="friedman1-outliers", preset="paper", gp={"generations": 10**6}
    )
    page.goto(f"{server.url}/ui/runs/{run.id}")
    first = len(traces(page, "The mean size")["mean size"]["x"])
    page.wait_for_function(f"n => {CURVE}.data[0].x.length > n", arg=first)
    page.get_by_role("button", name="Pause").press("Enter")
    expect(page.locator(".status")).to_have_text("paused")
    assert run.reload().status == "paused"
    page.keyboard.press("Enter")  # The button has kept the focus, and now resumes.
    expect(page.locator(".status")).to_have_text(re.compile("queued|running"))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".status")).to_have_text("cancelled")
    assert max(traces(page, "How often")["excluded"]["y"]) > 0.5
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="Runs")).to_be_visible()
    assert client.runs.list(ids=[run.id]) == []
    # The run's page may still have been fetching its last curves.
    complaints[:] = [each for each in complaints if "404" not in each]


def test_a_list_takes_in_new_items_and_keeps_the_focus(page, server, client):
    name = SCRIPT + " Étude"
    first = client.sessions.create(n_cases=40, name=name)
    page.goto(f"{server.url}/ui/sessions")
    page.get_by_label("Search").fill("étude adaptive")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_role("link", name=name).focus()
    client.sessions.create(n_cases=40, name=name, method="rds")
    second = client.sessions.create(n_cases=40, name=name)
    expect(page.locator("td:first-child small")).to_have_text([second.id[:8], first.id[:8]])
    expect(page.get_by_text("2 found")).to_be_visible()
    expect(page.get_by_role("link", name=name).last).to_be_focused()


def test_a_bad_file_and_an_unknown_run_are_explained(page, server, complaints, tmp_path):
    (empty := tmp_path / "empty.csv").touch()
    page.goto(f"{server.url}/ui")
    page.get_by_label("Your file").set_input_files(empty)
    expect(page.get_by_role("alert")).to_contain_text("The file")
    page.get_by_label("Your file").set_input_files(BRAKING)
    expect(page.get_by_label("Column to predict")).to_be_visible()
    page.goto(f"{server.url}/ui/runs/nothing")
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    assert [re.search(r"\d{3}", line)[0] for line in complaints] == ["422", "404"]
    complaints.clear()


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("locked"), environment={"ROIDS_API_KEYS": "sésame"}) as it:
        yield it


def test_with_keys_a_browser_signs_in_and_out(page, locked, complaints):
    page.goto(f"{locked.url}/ui/runs")
    for key in ("guess", "sésame"):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.get_by_text("not one of" if key == "guess" else "No runs yet")).to_be_visible()
    assert "401" in complaints.pop()
    (cookie,) = page.context.cookies()
    assert cookie["httpOnly"]
    forged = {"Origin": "http://127.0.0.1:1", "Cookie": "{name}={value}".format(**cookie)}
    assert httpx.post(f"{locked.url}/runs/any/cancel", headers=forged).status_code == 403
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    page.go_back()
    expect(page).to_have_url(re.compile("sign-in.next="))
    expect(page.get_by_label("API key")).to_be_visible()
    page.goto(f"{locked.url}/ui")
    expect(page.get_by_label("API key")).to_be_visible()
    assert all("401" in line for line in complaints)  # The list may ask once more while it leaves.
    complaints.clear()


@pytest.mark.parametrize("path", ["/ui", "/ui/static/app.js", "/ui/views/runs/any/fit"])
def test_with_keys_a_wrong_cookie_opens_nothing(locked, path):
    (name,) = httpx.post(f"{locked.url}/ui/sign-in", data={"key": "sésame"}).cookies
    assert httpx.get(locked.url + path, headers={"Cookie": f"{name}=guess"}).status_code == 401


@pytest.mark.parametrize("wanted", ["//example.invalid", "/ui/../x", "https://example.invalid"])
def test_signing_in_never_leads_out_of_the_dashboard(locked, wanted):
    reply = httpx.post(f"{locked.url}/ui/sign-in", params={"next": wanted}, data={"key": "sésame"})
    assert reply.headers["Location"] == "/ui"


def test_a_list_comes_in_pages_and_outlasts_a_restart(page, tmp_path, complaints):
    with Server(tmp_path) as server, Client(server.url) as client:
        for number in range(51):
            gp = {"formula": f"a*x0 + {number}.5"}
            client.runs.create(problem="nguyen6-even", name=f"number {number}", gp=gp)
        page.goto(f"{server.url}/ui/runs")
        expect(page.locator("tbody tr")).to_have_count(50)
        page.get_by_role("link", name="Older").click()
        expect(page.locator("tbody a")).to_have_text(["number 0"])
        expect(page.locator("tbody code")).to_have_text(["a*x0 + 0.5"])
        expect(page.get_by_text("51 to 51 of 51 in all")).to_be_visible()
        server.stop()
        expect(page.get_by_role("alert")).to_contain_text("can't be reached")
        server.start()
        client.runs.list(name="number 0")[0].cancel()
        expect(page.locator(".status")).to_have_text("cancelled")
        expect(page.get_by_role("alert")).to_have_count(0)
        page.close()
    assert all("net::ERR_" in line for line in complaints)
    complaints.clear()
