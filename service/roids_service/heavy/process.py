"""A process that makes calls for the server, one at a time."""

import io
import multiprocessing
import pickle
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import numpy as np

from roids_service.child_process import serve_parent
from roids_service.errors import LimitError
from roids_service.heavy.mixed_arrays import Pickler


class CallProcess:
    """It starts with its first call, and again after it has died. Any thread may kill it."""

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._lock = threading.Lock()
        self._running: tuple[BaseProcess, Connection] | None = None
        self._is_closed = False

    def call(self, function: Callable[[], Any]) -> Any:
        pipe = self._pipe()
        try:
            _send(pipe, function)
            result, error = _receive(pipe)
        except (EOFError, OSError):
            self.kill()
            raise _out_of_memory() from None
        if error is not None:
            raise error
        return result

    def kill(self) -> None:
        with self._lock:
            running, self._running = self._running, None
        if running is not None:
            running[0].kill()

    def close(self) -> None:
        self._is_closed = True
        self.kill()

    def _pipe(self) -> Connection:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the process is closed")
            if self._running is None or not self._running[0].is_alive():
                context = multiprocessing.get_context("spawn")
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=[theirs, self._niceness], daemon=True)
                process.start()
                theirs.close()
                self._running = process, ours
            return self._running[1]


def _serve(pipe: Connection, niceness: int) -> None:
    serve_parent(niceness)
    with suppress(EOFError, ConnectionError):
        while True:
            outcome = _outcome(_receive(pipe))
            try:
                _send(pipe, outcome)
            except (TypeError, AttributeError, pickle.PicklingError):  # Before any byte was sent.
                _send(pipe, (None, RuntimeError(f"It can't be pickled: {outcome!r:.500}")))
            del outcome


def _outcome(function: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return function(), None
    except MemoryError:
        return None, _out_of_memory()
    except Exception as error:
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        return None, error.with_traceback(None)


def _out_of_memory() -> LimitError:
    return LimitError(
        "out_of_memory",
        "The process that worked on this call died, most likely for lack of memory. Send less.",
    )


def _send(pipe: Connection, message: object) -> None:
    """Arrays travel beside the pickle, since copying them into it would hold the GIL."""
    buffers: list[pickle.PickleBuffer] = []
    head = io.BytesIO()
    Pickler(head, protocol=5, buffer_callback=buffers.append).dump(message)
    parts = [head.getbuffer(), *(buffer.raw() for buffer in buffers)]
    pipe.send([len(part) for part in parts])
    for part in parts:
        for piece in _pieces(part):
            pipe.send_bytes(piece)


def _receive(pipe: Connection) -> Any:
    # Unlike a bytearray, these are not filled with zeros first.
    head, *buffers = parts = [np.empty(size, np.uint8).data for size in pipe.recv()]
    for part in parts:
        for piece in _pieces(part):
            pipe.recv_bytes_into(piece)
    return pickle.loads(head, buffers=buffers)


def _pieces(part: memoryview) -> list[memoryview]:
    """A connection gathers each message in a buffer of its own before it hands it over."""
    return [part[start : start + 2**18] for start in range(0, len(part), 2**18)]
