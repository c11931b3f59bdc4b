"""How lists and pages answer with 10,000 finished runs stored, beside a server that has 100."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import interleaved, ratios, spread, table
from roids_client import Client
from tests.support.browser import launch
from tests.support.server import Server

_FEW, _MANY = 100, 10_000
_ROUNDS = 9
_CALLS = ("/runs?limit=50", "/runs?limit=50&status=failed", "/studies")
_PAGES = ("/ui/runs", "/ui/studies")


def run() -> str:
    with _filled(_FEW) as few, _filled(_MANY) as many, sync_playwright() as playwright:
        page, rows = launch(playwright).new_page(), []
        with httpx.Client() as http:
            for path in (*_CALLS, *_PAGES):
                fetch = http.get if path in _CALLS else partial(_show, page)
                rivals = {url: partial(fetch, url + path) for url in (few, many)}
                interleaved(rivals, 1)
                small, large = interleaved(rivals, _ROUNDS).values()
                label = f"`GET {path}`" if path in _CALLS else f"`{path}`, drawn in Chromium"
                times = spread(small, 1000), spread(large, 1000)
                rows.append([label, *times, f"**{ratios(large, small)}**"])
    return table(["", f"{_FEW} runs, ms", f"{_MANY:,} runs, ms", "ratio"], rows)


@contextmanager
def _filled(n_runs: int) -> Iterator[str]:
    with TemporaryDirectory() as folder, Server(Path(folder), slots=2) as server:
        with Client(server.url) as client:
            client.studies.create(
                problems=["nguyen6-even"],
                methods=["rds"],
                repetitions=n_runs,
                preset="paper",
                gp={"population_size": 10, "generations": 1},
            ).wait()
        yield server.url


def _show(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector("tbody tr")
