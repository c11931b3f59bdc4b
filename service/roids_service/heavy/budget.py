"""How much work a call may do where it is. The unit is the sampler's, about 0.15 ns."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

LIGHT = 150_000_000  # In a thread of the server.
BRIEF = 3_000_000_000  # In a process, apart from the calls that take longer still.


class OverBudgetError(Exception):
    """The call has to be made again in a place that allows `work`."""

    def __init__(self, work: float) -> None:
        super().__init__(work)
        self.work = work


@dataclass
class Budget:
    most: float
    asked: float = 0


_budget: ContextVar[Budget | None] = ContextVar("budget", default=None)


def announce(work: float) -> None:
    """Call it before the work, and before anything is stored. Raises OverBudgetError."""
    if budget := _budget.get():
        if work > budget.most:
            raise OverBudgetError(work)
        budget.asked = max(budget.asked, work)


@contextmanager
def allowing(most: float = math.inf) -> Iterator[Budget]:
    budget = Budget(most)
    token = _budget.set(budget)
    try:
        yield budget
    finally:
        _budget.reset(token)


def work_of_reading(file: bytes) -> float:
    """A workbook, a Parquet file or an archive may unpack to far more, so none counts as light."""
    work = 300 * len(file)
    return LIGHT + 10 * work if b"\0" in file[:1024] else work


def work_of_listing(n_items: int) -> float:
    """For a reply with a few numbers for each item. Encoding it holds the GIL throughout."""
    return 1000 * n_items
