"""What a local worker process is asked to call."""

import gc

from roids_service.store.jobs.slices import Failure, SliceResult, Task

NO_TABLE = "no_table"


def get_ready() -> None:
    gc.disable()  # Importing makes many objects and next to no garbage.
    # Imported here, so that the server starts without the engine.
    import roids_service.jobs.slices  # noqa: F401
    from roids.warmup import warm_engine
    from roids_service.logs import configure_logs

    gc.freeze()
    gc.enable()
    configure_logs()
    warm_engine()


def compute(task: Task, table: bytes) -> SliceResult | Failure:
    """The Failure NO_TABLE if `table` is empty, and this worker has not kept the run's data."""
    from roids.errors import RoidsError
    from roids_service.jobs.slices import compute_slice

    def given() -> bytes:
        if not table:
            raise RoidsError(NO_TABLE, "The worker was not sent the run's data.")
        return table

    return compute_slice(task, given)
