"""A local worker process, and the messages on its pipe.

The worker sends READY once. It answers each Task with a Progress or a Failure; if it lacks the
run's data, it first sends NEED_TABLE and is sent the table's bytes.
"""

from contextlib import suppress
from multiprocessing.connection import Connection

from roids_service.child_process import serve_parent

READY = "ready"
NEED_TABLE = "need table"


def work(pipe: Connection) -> None:
    serve_parent()
    with suppress(EOFError, ConnectionError):
        _answer_tasks(pipe)


def _answer_tasks(pipe: Connection) -> None:
    # Imported once the priority is low, so that a starting server is not slowed down.
    from roids.warmup import warm_engine
    from roids_service.jobs.slices import compute_slice
    from roids_service.logs import configure_logs

    def table() -> bytes:
        pipe.send(NEED_TABLE)
        return pipe.recv_bytes()

    configure_logs()
    warm_engine()
    pipe.send(READY)
    while True:
        pipe.send(compute_slice(pipe.recv(), table))
