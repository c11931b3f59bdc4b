"""Processes, and the queue of the calls that wait for them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from roids_service.errors import LimitError
from roids_service.heavy.fair_queue import FairQueue
from roids_service.processes.child import ChildProcess, WorkerLostError

T = TypeVar("T")

# A call that is about to end is cheaper to sit out than a new process.
_ABANDON_SECONDS = 0.5


class ProcessPool:
    def __init__(self, size: int, niceness: int) -> None:
        self._processes = [ChildProcess(niceness) for _ in range(size)]
        self._queue = FairQueue(self._processes)
        self._threads = ThreadPoolExecutor(size, "pool")

    @property
    def is_warm(self) -> bool:
        """A process starts with its first call, which takes seconds."""
        return any(process.has_answered for process in self._processes)

    async def call(self, function: Callable[[], T]) -> T:
        """Cancelling it stops the work. Raises QueueFullError."""
        process = await self._queue.take()
        loop = asyncio.get_running_loop()
        exchange: asyncio.Future[T] = loop.run_in_executor(self._threads, _call, process, function)
        exchange.add_done_callback(lambda _: self._queue.give_back(process))
        try:
            return await asyncio.shield(exchange)
        except asyncio.CancelledError:
            loop.call_later(_ABANDON_SECONDS, lambda: None if exchange.done() else process.kill())
            exchange.add_done_callback(asyncio.Future.exception)  # Nobody else will read it.
            raise

    def close(self) -> None:
        for process in self._processes:
            process.close()
        self._threads.shutdown()


def _call(process: ChildProcess, function: Callable[[], T]) -> T:
    try:
        process.start()
        return process.call(function)
    except (WorkerLostError, MemoryError):
        raise LimitError(
            "out_of_memory",
            "The process that worked on this call died, most likely for lack of memory. Send less.",
        ) from None
