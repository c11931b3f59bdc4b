"""What a Dask worker is asked to call.

Dask can't stop a thread, so a task has its slice computed in a process that it can kill.
"""

import hashlib
import multiprocessing
import queue
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

from distributed import get_worker, secede

import roids
import roids_service
import roids_wire
from roids_service.jobs.local_slot import LocalSlot
from roids_service.jobs.slot import OVERDUE_SECONDS
from roids_service.store.jobs.slices import Failure, SliceResult, Task

_POLL_SECONDS = 0.2

_idle = queue.LifoQueue[LocalSlot]()


def _source_digest() -> str:
    digest = hashlib.sha256()
    for package in (roids, roids_service, roids_wire):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("[a-z_]*.py"), key=Path.as_posix):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


# Commits between two releases share a number, but not always a search or a checkpoint's form. It is
# taken at import, because an upgrade changes the files under a process that goes on with old code.
RELEASE = f"{roids.__version__}+{_source_digest()}"


def get_ready() -> str:
    """Load the kernels, which must not count as a run's time. Gives this worker's release."""
    with _prepared_slot():
        return RELEASE


def compute(task: Task, table: bytes) -> SliceResult | Failure | None:
    """None if this worker does not have the run's data yet, and needs `table`."""
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    with _prepared_slot() as slot, ThreadPoolExecutor(1) as thread:
        computed = thread.submit(slot.attempt, task, table)
        started, has_thread = time.monotonic(), True
        while wait([computed], _POLL_SECONDS).not_done:
            if state.state == "cancelled":
                slot.interrupt()
            elif has_thread and time.monotonic() - started > OVERDUE_SECONDS:
                secede()  # Makes room for the spare of this task's slot.
                has_thread = False
        return None if state.state == "cancelled" else computed.result()


@contextmanager
def _prepared_slot() -> Iterator[LocalSlot]:
    # Dask starts workers as daemons, which may have no children lest they leave orphans. Ours exit
    # with their parent.
    multiprocessing.current_process().daemon = False
    try:
        slot = _idle.get_nowait()
    except queue.Empty:
        slot = LocalSlot()
    try:
        slot.prepare()
        yield slot
    finally:
        _idle.put(slot)
