"""A slot that is one thread of one Dask worker."""

import asyncio
import uuid
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from typing import Any

from distributed import Client

from roids_service.jobs import dask_worker
from roids_service.processes.child import WorkerLostError
from roids_service.store.jobs.slices import Failure, SliceResult, Task


class DaskSlot:
    """Its tasks are pinned to its worker, which keeps the data of the runs that it has seen."""

    def __init__(self, client: Client, worker: str) -> None:
        self._client = client
        self._loop = client.loop.asyncio_loop
        self._worker = worker
        self._is_ready = False
        self._is_closed = False
        self._interruption: Future[None] = Future()

    def prepare(self) -> None:
        if self._is_ready:
            return
        release = self._call(dask_worker.get_ready)
        if release != dask_worker.RELEASE:
            raise WorkerLostError(
                f"{self._worker} has roids {release}, and this server has {dask_worker.RELEASE}. "
                "Install both from the same commit, and restart them"
            )
        self._is_ready = True

    def compute(self, task: Task, table: Callable[[], bytes]) -> SliceResult | Failure:
        outcome: SliceResult | Failure | None = None
        if task.checkpoint is not None:
            outcome = self._call(dask_worker.compute, task, b"")
        return outcome or self._call(dask_worker.compute, task, table())

    def spare(self) -> "DaskSlot":
        return DaskSlot(self._client, self._worker)

    def interrupt(self) -> None:
        with suppress(InvalidStateError):
            self._interruption.set_result(None)

    def close(self) -> None:
        self._is_closed = True
        self.interrupt()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        interruption = self._interruption = Future()
        try:
            if self._is_closed:
                raise WorkerLostError("the slot is closed")
            key = f"roids-{uuid.uuid4().hex}"
            task = self._client.submit(function, *arguments, key=key, workers=[self._worker])
            # Dask's blocking calls can't be interrupted, and wait for ever if the worker has left.
            fetch = asyncio.run_coroutine_threadsafe(self._fetch(task), self._loop)
            try:
                wait([fetch, interruption], return_when=FIRST_COMPLETED)
                if not fetch.done():
                    raise WorkerLostError("the worker has left, or its slice was given up")
                return fetch.result()
            finally:
                task.release()  # This ends the fetch too.
        except Exception as error:  # Dask reports a lost worker or scheduler in many ways.
            self._is_ready = False
            raise WorkerLostError(f"{self._worker}: {type(error).__name__}: {error}") from error

    async def _fetch(self, task: Any) -> Any:
        return await self._client.gather(task, asynchronous=True)
