"""Drawing a study's report, in a process of its own: it holds the GIL for up to a minute."""

import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TYPE_CHECKING

from roids_service.byte_cache import ByteCache
from roids_service.child_process import serve_parent

if TYPE_CHECKING:
    from roids.study.results import StudyResults


class Reports:
    """Draws one at a time, and keeps the latest."""

    def __init__(self) -> None:
        self._pages: ByteCache[tuple[str, int], str] = ByteCache(64 * 2**20, 16)
        self._turn = threading.Lock()

    def page(self, version: tuple[str, int], gather: Callable[[], "StudyResults"]) -> str:
        if page := self._pages.get(version):
            return page
        with self._turn:
            page = self._pages.get(version) or _draw_apart(gather())
            self._pages.put(version, page, len(page))
        return page


def _draw_apart(results: "StudyResults") -> str:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), serve_parent) as process:
        return process.submit(_draw, results).result()


def _draw(results: "StudyResults") -> str:
    from roids.study.report import report_page, section_of
    from roids.study.statistics import summarize

    return report_page(results.name, [section_of(results, summarize(results))])
