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
_SERVE = """
import multiprocessing, runpy, sys
gate, _python, _dash_m, module, *sys.argv[1:] = sys.argv[1:]
multiprocessing.set_executable(gate)
runpy.run_module(module, run_name="__main__")
"""


class Gate:
    """Shut within a `with` block. Give `launcher` to the server."""

    def __init__(self, folder: Path) -> None:
        script = folder / "gate"
        script.write_text(_WAIT.format(python=sys.executable))
        script.chmod(0o700)
        self._shut = folder / "gate.shut"
        self.launcher = [sys.executable, "-c", _SERVE, str(script)]

    def __enter__(self) -> None:
        self._shut.touch()

    def __exit__(self, *exception: object) -> None:
        self._shut.unlink()
