"""A local worker process, and the messages on its pipe.

The worker sends READY once. It answers each Task with a Progress or a Failure; if it lacks the
run's data, it first sends NEED_TABLE and is sent the table's bytes. If it is sent none, it answers
with the Failure NO_TABLE.
"""

import gc
from contextlib import suppress
from multiprocessing.connection import Connection

from roids_service.child_process import serve_parent

READY = "ready"
NEED_TABLE = "need table"
NO_TABLE = "no_table"


def work(pipe: Connection) -> None:
    serve_parent()
    with suppress(EOFError, ConnectionError):
        _answer_tasks(pipe)


def _answer_tasks(pipe: Connection) -> None:
    gc.disable()  # Importing makes many objects and next to no garbage.
    # Imported once the priority is low, so that a starting server is not slowed down.
    from roids.errors import RoidsError
    from roids.warmup import warm_engine
    from roids_service.jobs.slices import compute_slice
    from roids_service.logs import configure_logs

    def table() -> bytes:
        pipe.send(NEED_TABLE)
        if content := pipe.recv_bytes():
            return content
        raise RoidsError(NO_TABLE, "The worker was not sent the run's data.")

    gc.freeze()
    gc.enable()
    configure_logs()
    warm_engine()
    pipe.send(READY)
    while True:
        pipe.send(compute_slice(pipe.recv(), table))
