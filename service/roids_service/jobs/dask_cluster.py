"""Gives the dispatcher one slot for each thread of a Dask cluster, as its workers come and go."""

import asyncio
import logging
import threading
import warnings
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from roids_service.errors import StartupError
from roids_service.jobs.dispatcher import Dispatcher
from roids_service.jobs.slot import Slot

if TYPE_CHECKING:
    from distributed import Client

_POLL_SECONDS = 1.0
_CONNECT_SECONDS = 5
_ANSWER_SECONDS = 20

_log = logging.getLogger(__name__)


def is_worth_logging(record: logging.LogRecord) -> bool:
    """Closing a client cancels its attempt to reconnect, which Dask reports as a crash."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


class DaskCluster:
    """Follows the cluster inside a `with` block. While the scheduler is away, runs wait."""

    def __init__(self, address: str, dispatcher: Dispatcher) -> None:
        if find_spec("distributed") is None:
            raise StartupError(
                "ROIDS_DASK_SCHEDULER is set, but Dask is missing. Install roids with its extra: "
                "pip install '.[dask]'."
            )
        self._address = address
        self._dispatcher = dispatcher
        self._slots: dict[tuple[str, int], Slot] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._stay_connected, name="dask", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        # The slots are left to the dispatcher, which hands their runs back without blame.
        with self._lock:
            self._stopping.set()

    def _stay_connected(self) -> None:
        from distributed import Client

        # Importing Dask gives it a handler of its own, outside the server's format.
        logging.getLogger("distributed").handlers.clear()
        logging.getLogger("distributed").propagate = True
        logging.getLogger("distributed").setLevel(logging.WARNING)
        logging.getLogger("distributed.client").addFilter(is_worth_logging)
        warnings.filterwarnings("ignore", "Sending large graph")  # A run's data, once.
        while not self._stopping.is_set():
            client = None
            try:
                client = Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
                self._follow(client)
            except Exception as error:
                if self._stopping.is_set():
                    return
                fields = {"scheduler": self._address, "cause": repr(error)}
                _log.error("dask scheduler unavailable", extra=fields)
                self._drop(client)
                self._stopping.wait(_POLL_SECONDS)

    def _follow(self, client: "Client") -> None:
        while not self._stopping.is_set():
            self._resize(client, client.nthreads(callback_timeout=_ANSWER_SECONDS))
            self._stopping.wait(_POLL_SECONDS)

    def _drop(self, client: "Client | None") -> None:
        if client is not None:
            self._resize(client, {})
            with suppress(Exception):
                client.close(timeout=_CONNECT_SECONDS)

    def _resize(self, client: "Client", threads: Mapping[str, int]) -> None:
        from roids_service.jobs.dask_slot import DaskSlot

        wanted = {(worker, thread) for worker, count in threads.items() for thread in range(count)}
        with self._lock:
            if self._stopping.is_set() or wanted == self._slots.keys():
                return
            for place in self._slots.keys() - wanted:
                self._dispatcher.remove(self._slots.pop(place))
            for place in wanted - self._slots.keys():
                self._slots[place] = DaskSlot(client, place[0])
                self._dispatcher.add(self._slots[place])
        _log.info("dask cluster resized", extra={"workers": len(threads), "slots": len(wanted)})
