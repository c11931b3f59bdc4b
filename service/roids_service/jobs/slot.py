"""What the dispatcher asks of a place that computes slices, here or on another machine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

# A slice ends with a generation, after about 2 s. One that takes longer than this is overdue.
OVERDUE_SECONDS = 4.0


@dataclass(frozen=True)
class Task:
    """One slice of a run. `settings` is JSON, and `checkpoint` is None for the first slice."""

    run_id: str
    settings: str
    test_fraction: float | None
    checkpoint: bytes | None


@dataclass(frozen=True)
class Progress:
    """A computed slice, ready to store. `history`, `result` and `model` are JSON."""

    checkpoint: bytes
    generation: int
    finished: bool
    history: str
    last_recorded: int | None
    result: str | None
    model: str | None


@dataclass(frozen=True)
class Failure:
    """The run can't go on, and would fail in the same way if it were tried again."""

    code: str
    detail: str


class WorkerLostError(Exception):
    """The worker is gone. Its slice may well succeed on another."""


class Slot(Protocol):
    """Computes one slice at a time, for one thread. Any thread may interrupt or close it."""

    def prepare(self) -> None:
        """Return once a worker is ready, starting one if need be. Raises WorkerLostError."""

    def compute(self, task: Task, table: Callable[[], bytes]) -> Progress | Failure:
        """Calls `table` only if the worker lacks the run's data. Raises WorkerLostError."""

    def spare(self) -> "Slot":
        """Another slot in the same place, to serve others while this one's slice is overdue."""

    def interrupt(self) -> None:
        """Give up the slice that is under way: `compute` raises WorkerLostError."""

    def close(self) -> None:
        """End the worker for good."""
