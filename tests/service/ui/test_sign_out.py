"""Nothing of one user's is left for the next at the same browser."""

import re

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from roids_client import Client
from tests.examples.programs import require
from tests.support.browser import launch
from tests.support.pages import button
from tests.support.server import Server
from tests.support.tables import BRAKING

USERS = {"ROIDS_USERS": "ada:key-a,bo:key-b"}
SECRET = "unpublished"


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with sync_playwright() as playwright:
        yield launch(playwright, keeps_pages=True)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab"), environment=USERS) as server:
        yield server


@pytest.fixture(scope="module")
def study(lab):
    with Client(lab.url, api_key="key-a") as client:
        return client.studies.create(name=SECRET, problems=["nguyen6-even"], repetitions=2).id


def sign_in(page, server, key="key-a"):
    page.goto(f"{server.url}/ui/sign-in")
    page.get_by_label("API key").fill(key)
    button(page, "Sign in").click()
    expect(page.get_by_label("Your file")).to_be_visible()


def expect_sign_in_page(page):
    expect(page).to_have_url(re.compile("/ui/sign-in"))
    expect(page.get_by_label("API key")).to_be_visible()


@pytest.mark.parametrize("steps", [1, 2, 3])
def test_back_leads_to_the_sign_in_page(page, lab, study, steps):
    sign_in(page, lab)
    page.get_by_label("Your file").set_input_files(BRAKING)
    expect(page.get_by_label("Column to predict")).to_be_visible()
    page.goto(f"{lab.url}/ui/studies/{study}")
    page.get_by_role("link", name="Read the report").click()
    expect(page.locator("footer")).to_be_visible()
    page.goto(f"{lab.url}/ui")
    button(page, "Sign out").click()
    expect_sign_in_page(page)
    page.evaluate(f"history.go({-1 - steps})")
    expect(page).to_have_url(re.compile("next="))
    expect_sign_in_page(page)


@pytest.mark.parametrize("ending", ["sign-out", "another user"])
def test_other_tabs_go_to_the_sign_in_page(page, lab, study, ending):
    sign_in(page, lab)
    tabs = [page.context.new_page() for _ in range(2)]
    for tab, path in zip(tabs, [f"/ui/studies/{study}", f"/studies/{study}/report"], strict=True):
        tab.goto(lab.url + path)
        expect(tab.get_by_role("heading", level=1)).to_have_text(SECRET)
    if ending == "sign-out":
        button(page, "Sign out").click()
    else:
        sign_in(page, lab, "key-b")
    for tab in tabs:
        expect_sign_in_page(tab)


def test_a_report_that_arrives_after_the_sign_out_is_not_shown(page, lab, study):
    sign_in(page, lab)
    address, tab = f"{lab.url}/studies/{study}/report", page.context.new_page()
    late = page.request.get(address)
    button(page, "Sign out").click()
    expect_sign_in_page(page)
    tab.route(address, lambda route: route.fulfill(response=late))
    tab.goto(address, wait_until="commit")
    expect_sign_in_page(tab)


def test_two_servers_on_one_host_have_a_sign_in_each(page, lab, tmp_path):
    with Server(tmp_path, environment=USERS) as other:
        sign_in(page, lab)
        sign_in(page, other, "key-b")
        button(page, "Sign out").click()
        expect_sign_in_page(page)
        assert page.request.get(f"{other.url}/runs").status == 401
        page.goto(f"{lab.url}/ui")
        expect(page.locator("header form")).to_contain_text("ada")


def test_no_private_reply_may_be_stored(lab, study):
    with httpx.Client(base_url=lab.url, headers={"Authorization": "Bearer key-a"}) as http:
        run = http.get("/runs").json()["items"][0]["id"]
        paths = ["/ui", "/runs", "/runs/none", f"/runs/{run}/events", f"/ui/views/studies/{study}"]
        paths += [f"/studies/{study}/report", f"/studies/{study}/export?format=runs_csv"]
        for path in paths:
            with http.stream("GET", path) as reply:
                assert reply.headers["Cache-Control"] == "no-store", path
        assert "<script" not in http.get(f"/studies/{study}/report").text
        assert "max-age" in http.get("/ui/static/plotly.js").headers["Cache-Control"]
    refusal = httpx.get(f"{lab.url}/runs", headers={"Accept": "text/html, */*"})
    assert (refusal.status_code, refusal.headers["Cache-Control"]) == (401, "no-store")
