"""A slot whose worker is a process on this machine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from roids_service.jobs import worker
from roids_service.jobs.slot import WorkerLostError
from roids_service.processes.child import ChildProcess, ProcessLostError
from roids_service.store.jobs.slices import Failure, SliceResult, Task


class LocalSlot:
    def __init__(self) -> None:
        self._process = ChildProcess()

    def prepare(self) -> None:
        with _reporting_loss():
            self._process.start()
            if not self._process.has_answered:
                self._process.call(worker.get_ready)

    def compute(self, task: Task, table: Callable[[], bytes]) -> SliceResult | Failure:
        with _reporting_loss():
            outcome = self._process.call(partial(worker.compute, task, b""))
            if isinstance(outcome, Failure) and outcome.code == worker.NO_TABLE:
                return self._process.call(partial(worker.compute, task, table()))
            return outcome

    def spare(self) -> "LocalSlot":
        return LocalSlot()

    def interrupt(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.close()


@contextmanager
def _reporting_loss() -> Iterator[None]:
    try:
        yield
    except ProcessLostError as error:
        raise WorkerLostError(str(error)) from error
