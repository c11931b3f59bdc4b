"""A slot whose worker is a process on this machine."""

from collections.abc import Callable
from functools import partial

from roids_service.jobs import worker
from roids_service.processes.child import ChildProcess
from roids_service.store.jobs.slices import Failure, SliceResult, Task


class LocalSlot:
    def __init__(self) -> None:
        self._process = ChildProcess()

    def prepare(self) -> None:
        self._process.start()
        if not self._process.has_answered:
            self._process.call(worker.get_ready)

    def compute(self, task: Task, table: Callable[[], bytes]) -> SliceResult | Failure:
        outcome = self.attempt(task, b"") or self.attempt(task, table())
        assert outcome is not None
        return outcome

    def attempt(self, task: Task, table: bytes) -> SliceResult | Failure | None:
        return self._process.call(partial(worker.compute, task, table))

    def spare(self) -> "LocalSlot":
        return LocalSlot()

    def interrupt(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.close()
