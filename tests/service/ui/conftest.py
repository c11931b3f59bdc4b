import pytest
from playwright.sync_api import expect, sync_playwright

from tests.examples.programs import require
from tests.support.browser import launch
from tests.support.server import PATIENCE_SECONDS

PATIENCE_MS = 1000 * PATIENCE_SECONDS
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def complaints():
    """Console errors and alerts. A test that expects one takes it out."""
    return []


@pytest.fixture
def page(browser, complaints):
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("dialog", lambda box: box.type == "alert" and complaints.append(box.message))
        page.on("dialog", lambda box: box.accept())
        yield page
    assert complaints == []
