"""Keeping heavy calls apart from small ones, and stopping them when their caller leaves.

Calls of up to about half a second have one queue, and longer ones another. Each queue has a process
for each core, of low priority, and users take turns in it.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, TypeVarTuple

from anyio import to_thread
from cachetools import LRUCache
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from roids.errors import RoidsError
from roids_service.backend import Backend
from roids_service.backend.call import Answer, Call, warm_up
from roids_service.config import Config
from roids_service.errors import UnavailableError
from roids_service.heavy.budget import BRIEF, LIGHT, OverBudgetError
from roids_service.heavy.fair_queue import FairQueue
from roids_service.heavy.process_pool import ProcessPool
from roids_service.processes.child import NICENESS
from roids_service.users import current_user

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_WORK_PER_BYTE = 20  # Of a body, for checking, hashing and storing it.
# Callers often fill this machine with their own evaluations. Brief calls must not starve then.
_BRIEF_NICENESS = 3
# While no process is ready, the server checks a body of up to this size itself.
_MOST_BYTES_UNAIDED = 2**26
_POLL_SECONDS = 0.25
_SECONDS_AFTER_SIGTERM = 4
_THREADS_PER_ROUTE = 2


class HeavyCalls:
    """A server has one. Use it from one event loop."""

    def __init__(self, backend: Backend, config: Config) -> None:
        self._backend = backend
        self._database_url = config.database_url
        size = min(max(config.cores, 2), 8)
        self._brief, self._long = ProcessPool(size, _BRIEF_NICENESS), ProcessPool(size, NICENESS)
        # What the latest call on each session took. Finding out can mean reading a large matrix.
        self._latest_work = LRUCache[object, float](4096)
        self._unaided = asyncio.Lock()
        self._warming: asyncio.Task[None] | None = None

    async def parsed(self, request: Request, parse: Callable[[], T], is_modest: bool) -> T:
        """Parse a large body. A modest one's refusal does not wait for a process to start."""
        async with self._unaided:
            if is_modest and self._is_unaided(request):
                try:
                    return await run_in_threadpool(parse)
                finally:
                    self._warm_up()
        return await while_wanted(request, self._brief.call(parse))

    async def answer(self, request: Request, call: Call) -> Answer:
        """Start where the call seems to belong, and move on once it announces more work."""
        subject = (call.user, call.function, request.path_params.get("id"))
        work: float = _WORK_PER_BYTE * getattr(request.state, "body_bytes", 0)
        if work > LIGHT and self._is_unaided(request):
            work = 0
            self._warm_up()
        work = max(work, self._latest_work.get(subject, 0))
        while True:
            try:
                answer = await self._attempt(request, call, work)
            except OverBudgetError as error:
                work = error.work
            else:
                if "id" in request.path_params:
                    self._latest_work[subject] = answer.work
                return answer

    def close(self) -> None:
        self._brief.close()
        self._long.close()

    def _is_unaided(self, request: Request) -> bool:
        return not self._brief.is_warm and request.state.body_bytes <= _MOST_BYTES_UNAIDED

    def _warm_up(self) -> None:
        async def start() -> None:
            with suppress(RoidsError):  # The next large body tries again.
                await self._brief.call(warm_up)

        if self._warming is None or self._warming.done():
            self._warming = asyncio.create_task(start())

    async def _attempt(self, request: Request, call: Call, work: float) -> Answer:
        if work <= LIGHT:
            return await run_in_threadpool(call.on, self._backend, LIGHT)
        pool, most = (self._brief, BRIEF) if work <= BRIEF else (self._long, math.inf)
        return await while_wanted(request, pool.call(partial(call.apart, self._database_url, most)))


async def heavy_reply(
    request: Request,
    function: Callable[[*Arguments], BaseModel],
    *arguments: *Arguments,
    status: int = 200,
) -> Response:
    """Call a function, or a method of one of the backend's services, that may `announce` work."""
    service = type(function.__self__) if hasattr(function, "__self__") else None
    call = Call(current_user(), service, getattr(function, "__func__", function), arguments)
    heavy_calls: HeavyCalls = request.app.state.heavy_calls
    answer = await heavy_calls.answer(request, call)
    content = answer.json if isinstance(answer.json, bytes) else answer.json.data
    return Response(content, status, media_type="application/json")


async def while_wanted(request: Request, work: Awaitable[T]) -> T:
    """Cancel the work if its caller leaves or the server stops. Read the body first."""
    task, watch = asyncio.ensure_future(work), asyncio.ensure_future(_departure(request))
    alarm = asyncio.ensure_future(_end_of_grace(request))
    try:
        await asyncio.wait([task, watch, alarm], return_when="FIRST_COMPLETED")
        if task.done():
            return task.result()
        raise ClientDisconnect if watch.done() else _stopping()
    finally:
        for each in task, watch, alarm:
            each.cancel()


async def _end_of_grace(request: Request) -> None:
    """Before uvicorn's own limit, after which a reply may not get out."""
    while not request.app.state.is_stopping():
        await asyncio.sleep(_POLL_SECONDS)
    await asyncio.sleep(_SECONDS_AFTER_SIGTERM)


def _stopping() -> UnavailableError:
    return UnavailableError("server_stopping", "The server is stopping. Repeat the request.")


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def in_turn(request: Request, work: Callable[[], T]) -> T:
    """For a GET that can take seconds in a thread. A crowd leaves threads to other routes."""
    queues: dict[Any, FairQueue[int]] = request.app.state.queues_by_route
    route = request.scope["route"].path
    if route not in queues:
        queues[route] = FairQueue(range(_THREADS_PER_ROUTE))
    place = await while_wanted(request, queues[route].take())
    # A thread can't be stopped. It keeps its place until it ends, but a stopping server leaves it.
    thread = asyncio.ensure_future(to_thread.run_sync(work, abandon_on_cancel=True))
    thread.add_done_callback(lambda _: queues[route].give_back(place))
    return await while_wanted(request, asyncio.shield(thread))
