"""The wait for `roids fit` after an installation, beside release 31ad188."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import figure, table
from tests.releases.kept import extract

_RELEASE = "31ad188"
_PARTS = ("gp", "service", "clients/python", "migrations")


def run() -> str:
    with TemporaryDirectory() as folder:
        old = waits([extract(_RELEASE, part, Path(folder)) for part in _PARTS])
    new = waits([Path(__file__).parents[1] / part for part in _PARTS])
    return table(
        ["seconds of `roids fit`", _RELEASE, "now", "ratio"],
        [
            [name, figure(then), figure(now), figure(now / then)]
            for name, then, now in zip(("the first, compiling", "the next"), old, new, strict=True)
        ],
    )


def waits(sources: list[Path]) -> list[float]:
    """Of two fits, with an empty cache at first. The table's three inputs need a search."""
    random = np.random.default_rng(0)
    X = random.uniform(1, 3, (400, 3))
    y = X[:, 0] * X[:, 1] / (1 + X[:, 2] ** 2) + random.normal(0, 0.02, 400)
    command = [sys.executable, "-m", "roids_service", "fit", "table.csv", "--seed", "1"]
    seconds = []
    with TemporaryDirectory() as folder:
        np.savetxt(f"{folder}/table.csv", np.c_[X, y], delimiter=",", header="a,b,c,y", comments="")
        own = {"PYTHONPATH": os.pathsep.join(map(str, sources)), "NUMBA_CACHE_DIR": folder}
        for _ in range(2):
            started = time.perf_counter()
            subprocess.check_output(command, cwd=folder, env=os.environ | own)
            seconds.append(time.perf_counter() - started)
    return seconds
