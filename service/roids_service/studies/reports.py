"""Drawing a study's report, in a process of its own: it holds the GIL for up to a minute."""

import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached

from roids_service.processes.child import ChildProcess

if TYPE_CHECKING:
    from roids.study.analysis.results import StudyResults

_KEPT_BYTES = 64 * 2**20


class Reports:
    """Draws one at a time, and keeps the latest."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        # A page that is larger than the cache is kept alone.
        pages = LRUCache[object, str](_KEPT_BYTES, lambda page: min(len(page), _KEPT_BYTES))
        # With a condition, those who ask for a page that is being drawn wait for that drawing.
        keep = cached(pages, key=lambda version, _: version, condition=threading.Condition())
        self.page = keep(self._page)

    def _page(self, version: tuple[str, int], gather: Callable[[], "StudyResults"]) -> str:
        with self._turn:
            return _draw_apart(gather())


def _draw_apart(results: "StudyResults") -> str:
    with closing(ChildProcess()) as process:
        process.start()
        return process.call(partial(_draw, results))


def _draw(results: "StudyResults") -> str:
    from roids.study.analysis.statistics import summarize
    from roids.study.report import report_page, section_of

    return report_page(results.name, [section_of(results, summarize(results))])
