"""A local worker process, and the messages on its pipe.

The worker sends READY once. It answers each Task with a Progress or a Failure; if it lacks the
run's data, it first sends NEED_TABLE and is sent the table's bytes.
"""

from contextlib import suppress
from multiprocessing.connection import Connection

from roids_service.child_process import serve_parent
from roids_service.jobs.slot import Task

READY = "ready"
NEED_TABLE = "need table"

_KEPT_TABLE_BYTES = 128 * 2**20
_KEPT_RUNS = 64


def work(pipe: Connection) -> None:
    serve_parent()
    with suppress(EOFError, ConnectionError):
        _answer_tasks(pipe)


def _answer_tasks(pipe: Connection) -> None:
    # Imported once the priority is low, so that a starting server is not slowed down.
    from roids.data.split import Dataset
    from roids.warmup import warm_engine
    from roids_service.byte_cache import ByteCache
    from roids_service.jobs.slices import compute_slice, load_data

    warm_engine()
    kept: ByteCache[str, Dataset] = ByteCache(_KEPT_TABLE_BYTES, _KEPT_RUNS)
    pipe.send(READY)
    while True:
        task: Task = pipe.recv()
        data = kept.get(task.run_id)
        if data is None:
            pipe.send(NEED_TABLE)
            table = pipe.recv_bytes()
            data = load_data(task, table)
            kept.put(task.run_id, data, len(table))
        pipe.send(compute_slice(task, data))
