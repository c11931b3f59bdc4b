"""What a local worker process is asked to call."""

import gc

from roids_service.store.jobs.slices import Failure, SliceResult, Task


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


def compute(task: Task, table: bytes) -> SliceResult | Failure | None:
    """None if `table` is empty, and this worker has not kept the run's data."""
    from roids_service.jobs.slices import KEPT_DATA, compute_slice

    return compute_slice(task, lambda: table) if table or task.run_id in KEPT_DATA else None
