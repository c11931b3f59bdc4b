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


def enter_key(page, key):
    page.get_by_label("API key").fill(key)
    button(page, "Sign in").click()


def sign_in(page, server, key="key-a"):
    page.goto(f"{server.url}/ui/sign-in")
    enter_key(page, key)
    expect(page.get_by_label("Your file")).to_be_visible()


def expect_sign_in_page(page):
    expect(page).to_have_url(re.compile("/ui/sign-in"))
    expect(page.get_by_label("API key")).to_be_visible()


def test_back_leads_to_the_sign_in_page(page, lab, study):
    sign_in(page, lab)
    page.get_by_label("Your file").set_input_files(BRAKING)
    expect(page.get_by_label("Column to predict")).to_be_visible()
    page.goto(f"{lab.url}/ui/studies/{study}")
    page.get_by_role("link", name="Read the report").click()
    expect(page.locator("footer")).to_be_visible()
    page.goto(f"{lab.url}/ui")
    button(page, "Sign out").click()
    expect_sign_in_page(page)
    for steps, left in (2, "report"), (1, study), (1, "ui"):
        page.evaluate(f"history.go({-steps})")
        expect(page).to_have_url(re.compile(f"next=.*{left}$"))
        expect_sign_in_page(page)


def test_tabs_stay_for_their_user_and_leave_for_another(page, lab, study):
    tabs = {
        f"{lab.url}/studies/{study}/report": page,
        f"{lab.url}/ui/studies?search=un": page.context.new_page(),
    }
    for address, tab in tabs.items():
        tab.goto(address)
    for tab in tabs.values():
        enter_key(tab, "key-a")
        expect(tab.get_by_text(SECRET).first).to_be_visible()
    third = page.context.new_page()
    sign_in(third, lab)
    third.get_by_label("Your file").set_input_files(BRAKING)
    third.wait_for_function("() => sessionStorage.length > 1")
    for address, tab in tabs.items():
        expect(tab).to_have_url(address)

    sign_in(third, lab, "key-b")
    assert third.evaluate("sessionStorage.length") == 1
    for tab in tabs.values():
        expect_sign_in_page(tab)
    enter_key(tab, "key-b")
    expect(tab.get_by_text("Nothing matches “un”.")).to_be_visible()
    button(third, "Sign out").click()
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
