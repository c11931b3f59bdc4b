"""What the dispatcher asks of a place that computes slices, here or on another machine."""

from collections.abc import Callable
from typing import Protocol

from roids_service.store.jobs.slices import Failure, SliceResult, Task

# A slice ends with a generation, after about 2 s. One that takes longer than this is overdue.
OVERDUE_SECONDS = 4.0


class Slot(Protocol):
    """Computes one slice at a time, for one thread. Any thread may interrupt or close it."""

    def prepare(self) -> None:
        """Return once a worker is ready, starting one if need be. Raises WorkerLostError."""

    def compute(self, task: Task, table: Callable[[], bytes]) -> SliceResult | Failure:
        """Calls `table` only if the worker lacks the run's data. Raises WorkerLostError."""

    def spare(self) -> "Slot":
        """Another slot in the same place, to serve others while this one's slice is overdue."""

    def interrupt(self) -> None:
        """Give up the slice that is under way: `compute` raises WorkerLostError."""

    def close(self) -> None:
        """End the worker for good."""
