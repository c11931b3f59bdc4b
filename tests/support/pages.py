"""Finding things on the dashboard's pages."""

from playwright.sync_api import expect

PHONE = {"width": 360, "height": 740}


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def traces(page, description):
    chart = page.get_by_role("img", name=description)
    expect(chart.locator(".main-svg").first).to_be_visible()
    return {trace.get("name"): trace for trace in chart.evaluate("node => node.data")}


def downloaded(page, control):
    """The file's name and its text."""
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, download.value.path().read_text("utf-8-sig")


def assert_fits(page):
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def take_refusals(complaints, *statuses):
    """Chromium logs each refused request as an error."""
    assert [line.partition("status of ")[2][:3] for line in complaints] == list(map(str, statuses))
    complaints.clear()
