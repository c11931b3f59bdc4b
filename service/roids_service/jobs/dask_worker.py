"""What a Dask worker is asked to call. The server imports this too, so the engine comes late."""

import functools
from importlib.metadata import version

from roids_service.jobs.slot import Failure, Progress, Task


class _TableNeeded(BaseException):
    """Not an Exception, which would count as a failure of the run."""


@functools.cache
def get_ready() -> str:
    """Load the kernels, which must not count as a run's time. Gives this worker's release."""
    from roids.warmup import warm_engine

    warm_engine()
    return version("roids")


def compute(task: Task, table: bytes | None) -> Progress | Failure | None:
    """None if this worker does not have the run's data yet, and needs `table`."""
    from roids_service.jobs.slices import compute_slice

    def given_table() -> bytes:
        if table is None:
            raise _TableNeeded
        return table

    get_ready()
    try:
        return compute_slice(task, given_table)
    except _TableNeeded:
        return None
