"""A typed number is sent as it was meant, or refused, whatever the browser's language."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.pages import button, section


@pytest.fixture(params=["en-US", "de-DE"])
def language(request):
    return request.param


@pytest.fixture
def page(browser, language):
    with browser.new_context(locale=language) as context:
        yield context.new_page()


@pytest.fixture(scope="module")
def run(client):
    X = np.linspace(1, 9, 40)[:, None]
    gp = {"formula": "slope*dose"}
    return client.runs.create(X=X, y=X[:, 0], feature_names=["dose"], folds=0, gp=gp).wait()


def test_predict_takes_either_decimal_mark(page, language, server, run):
    page.goto(f"{server.url}/ui/runs/{run.id}")
    card = section(page, "Predict from values")
    own, other = ("1.234", "1,234") if language == "en-US" else ("1,234", "1.234")
    meant = {"2,5": 2.5, "2.5": 2.5, "-0,125": -0.125, " 1,5e3": 1500, own: 1.234}
    for text, value in meant.items():
        card.get_by_label("dose").fill(text)
        expect(card.locator(".verdict")).to_have_count(0)
        with page.expect_request("**/predict") as sent:
            button(page, "Predict").click()
        assert sent.value.post_data_json["X"] == [[value]]
        expect(card.locator(".verdict")).to_be_visible()
    for text in other, "1.234,5", "2 5", "10 kg", "0x10", "1e999":
        card.get_by_label("dose").fill(text)
        button(page, "Predict").click()
        expect(card.get_by_role("alert")).to_contain_text(text)


def test_so_do_the_settings(page, server):
    page.route("**/studies", lambda route: route.abort())
    page.goto(f"{server.url}/ui/studies/new")
    page.get_by_label("nguyen6-even-outliers").check()
    page.get_by_text("More settings").click()
    refused = [("Repetitions", "2,5"), ("Population size", "1.000"), ("Population size", "1,000")]
    for label, text in refused:
        page.get_by_label(label).fill(text)
        button(page, "Start the study").click()
        expect(page.get_by_role("alert")).to_contain_text(f"“{label}”: Write a whole number")
        page.get_by_label(label).fill("20")
    page.get_by_label("Share of cases").fill("0,1")
    page.get_by_label("Share of rows held out").fill(",25")
    with page.expect_request("**/studies") as sent:
        button(page, "Start the study").click()
    body = sent.value.post_data_json
    assert (body["sampling"], body["test_fraction"]) == ({"rate": 0.1}, 0.25)
    assert (body["gp"], body["repetitions"]) == ({"population_size": 20}, 20)
