"""A process that makes calls for the server, and ends only when the server ends it or is gone.

pebble and loky copy arrays into their pickles, which holds the server's GIL for a large matrix.
"""

import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.util import Finalize
from typing import Any, NamedTuple, TypeVar

import numpy as np

from roids_service.processes.mixed_arrays import Pickler

T = TypeVar("T")

NICENESS = 10
# A terminal and systemd send these to the whole group. Acting on them is left to the server.
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class WorkerLostError(Exception):
    """The process died, was killed or is out of reach. Its call may well succeed on another."""


class _Running(NamedTuple):
    process: BaseProcess
    pipe: Connection
    kill: Callable[[], object]


class ChildProcess:
    """One thread at a time starts and calls it. Any thread may kill or close it."""

    def __init__(self, niceness: int = NICENESS) -> None:
        self._niceness = niceness
        self._lock = threading.Lock()
        self._running: _Running | None = None
        self._is_closed = False
        self.has_answered = False  # With a result, since it last started.

    def start(self) -> None:
        """Unless it is running. Raises WorkerLostError."""
        with self._lock:
            if self._is_closed:
                raise WorkerLostError("the process is closed")
            if self._running is not None:
                if self._running.process.is_alive():
                    return
                self._running.kill()
            # A forked child would inherit the server's sockets, locks and database handles.
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=[theirs, self._niceness], daemon=True)
            with theirs:
                _start_shielded(process)
            # At Python's exit, multiprocessing would send SIGTERM and wait for ever.
            self._running = _Running(process, ours, Finalize(None, process.kill, exitpriority=0))
            self.has_answered = False

    def call(self, function: Callable[[], T]) -> T:
        """Raises what `function` raises, or WorkerLostError."""
        if (running := self._running) is None:
            raise WorkerLostError("the process is not running")
        process, pipe = running.process, running.pipe
        result: T
        try:
            _send(pipe, function)
            result, error = _receive(pipe)
        except BaseException as cause:
            self.kill()  # The pipe is out of step.
            if isinstance(cause, EOFError | OSError):
                process.join()
                raise WorkerLostError(f"exit code {process.exitcode}") from cause
            raise
        if error is not None:
            raise error
        self.has_answered = True
        return result

    def kill(self) -> None:
        with self._lock:
            self.has_answered = False
            if self._running is not None:
                self._running.kill()
            self._running = None

    def close(self) -> None:
        self._is_closed = True
        self.kill()


def _start_shielded(process: BaseProcess) -> None:
    """The child inherits blocked signals, so none can end it before it ignores them."""
    if sys.platform == "win32":
        process.start()
        return
    resource_tracker.ensure_running()  # Its first start would unblock them.
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _serve(pipe: Connection, niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, name="parent-watch", daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            outcome = _outcome(_receive(pipe))
            try:
                _send(pipe, outcome)
            except (TypeError, AttributeError, pickle.PicklingError):  # Before any byte was sent.
                _send(pipe, (None, RuntimeError(f"It can't be pickled: {outcome!r:.500}")))
            del outcome


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _outcome(function: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return function(), None
    except Exception as error:
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        return None, error.with_traceback(None)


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
