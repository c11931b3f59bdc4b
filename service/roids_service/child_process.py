"""What every process that the server spawns does first."""

import multiprocessing
import os
import signal
import threading

NICENESS = 10


def serve_parent(niceness: int = NICENESS) -> None:
    """Yield the CPU to the server, leave Ctrl+C to it, and exit as soon as it is gone."""
    if hasattr(os, "nice"):
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, name="parent-watch", daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
