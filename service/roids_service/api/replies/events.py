"""A run's progress as server-sent events.

The stream reads the database, so it follows a run whichever server works on it.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable

from fastapi.concurrency import run_in_threadpool
from fastapi.sse import ServerSentEvent

from roids_service.errors import NotFoundError
from roids_service.runs.runs import Runs
from roids_service.store.database import OUTAGES
from roids_wire.runs import ENDED

_PAGE = 2000
_SHORTEST_POLL = 0.05
_LONGEST_POLL = 0.4

_log = logging.getLogger(__name__)


async def run_events(
    runs: Runs, id: str, first: int, is_stopping: Callable[[], bool]
) -> AsyncIterator[ServerSentEvent]:
    """The generations from `first` on, then `done`. Without `done`, the client is to reconnect."""
    pause = _SHORTEST_POLL
    try:
        while not is_stopping():
            run = await run_in_threadpool(runs.store.get, id)
            if first < run.generation:
                page = await run_in_threadpool(runs.store.history, id, _PAGE, str(first))
                for record in page.items:
                    yield ServerSentEvent(data=record, id=str(record.generation))
                first = int(page.next_cursor or max(run.generation, first + len(page.items)))
            elif run.status in ENDED:
                yield ServerSentEvent(data=run, event="done")
                return
            else:
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_POLL)
    except (NotFoundError, *OUTAGES) as error:
        # It is too late for a status. The client gets that when it reconnects.
        _log.debug("event stream cut off", extra={"run": id, "cause": type(error).__name__})
