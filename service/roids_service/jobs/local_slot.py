"""A slot whose worker is a process on this machine."""

import multiprocessing
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from roids_service.jobs.slot import Failure, Progress, Task, WorkerLostError
from roids_service.jobs.worker import NEED_TABLE, work


@dataclass(frozen=True)
class _Worker:
    process: BaseProcess
    pipe: Connection


class LocalSlot:
    def __init__(self) -> None:
        self._worker: _Worker | None = None
        self._closed = False
        self._lock = threading.Lock()

    def prepare(self) -> None:
        with self._lock:
            if self._closed:
                raise WorkerLostError("the slot is closed")
            if self._worker is not None and self._worker.process.is_alive():
                return
            self._worker = _start_worker()
        with self._exchange() as pipe:
            pipe.recv()

    def compute(self, task: Task, table: Callable[[], bytes]) -> Progress | Failure:
        with self._exchange() as pipe:
            pipe.send(task)
            answer = pipe.recv()
            if answer == NEED_TABLE:
                pipe.send_bytes(table())
                answer = pipe.recv()
        outcome: Progress | Failure = answer
        return outcome

    def spare(self) -> "LocalSlot":
        return LocalSlot()

    def interrupt(self) -> None:
        with self._lock:
            if self._worker is not None:
                self._worker.process.kill()
                self._worker.process.join()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self.interrupt()

    @contextmanager
    def _exchange(self) -> Iterator[Connection]:
        """An exchange that breaks off leaves the pipe out of step, so it ends the worker."""
        if self._worker is None:
            raise WorkerLostError("the slot has not been prepared")
        try:
            yield self._worker.pipe
        except (EOFError, OSError) as error:
            self.interrupt()
            raise WorkerLostError(f"exit code {self._worker.process.exitcode}") from error
        except BaseException:
            self.interrupt()
            raise


def _start_worker() -> _Worker:
    # A forked child would inherit the server's sockets, threads' locks and database handles.
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=work, args=(theirs,), name="roids-worker", daemon=True)
    process.start()
    theirs.close()
    return _Worker(process, ours)
