"""Holding a server's processes as they start, so that a test decides what happens first."""

import sys
from pathlib import Path

# Takes the place of the interpreter with which multiprocessing starts a process.
_WAIT = """#!{python}
import os, sys, time
while "--multiprocessing-fork" in sys.argv and os.path.exists(sys.argv[0] + ".shut"):
    time.sleep(0.02)
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


class Gate:
    """Shut within a `with` block. Give `python` to the server as `child_python`."""

    def __init__(self, folder: Path) -> None:
        self.python = folder / "gate"
        self.python.write_text(_WAIT.format(python=sys.executable))
        self.python.chmod(0o700)
        self._shut = folder / "gate.shut"

    def __enter__(self) -> None:
        self._shut.touch()

    def __exit__(self, *exception: object) -> None:
        self._shut.unlink()
