"""How long the command and the server take to start, with and without compiled kernels."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import figure, interleaved, spread, table
from roids_client import Client

_ROIDS = str(Path(sys.executable).with_name("roids"))
_ROUNDS = 5


def run() -> str:
    with TemporaryDirectory() as folder:
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("ROIDS_")},
            "ROIDS_DATA_DIR": f"{folder}/data",
            "NUMBA_CACHE_DIR": f"{folder}/kernels",
        }
        cold = _start(environment)
        subsets, runs = zip(*(_start(environment) for _ in range(_ROUNDS)), strict=True)
    command = [_ROIDS, "--help"]
    seconds = interleaved({"help": lambda: subprocess.check_output(command)}, _ROUNDS)["help"]
    return table(
        ["seconds from starting the process to", "first start, compiling", "later starts"],
        [
            ["the end of `roids --help`", "", f"**{spread(seconds)}**"],
            ["the first subset from `roids serve`", figure(cold[0]), f"**{spread(subsets)}**"],
            ["the first finished run", figure(cold[1]), spread(runs)],
        ],
    )


def _start(environment: dict[str, str]) -> tuple[float, float]:
    started = time.perf_counter()
    command = [_ROIDS, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            with Client(re.findall(r"http://\S+", server.stdout.readline())[0]) as client:
                client.downsample([[1.0, 2.0, 3.0]], size=2)
                subset = time.perf_counter() - started
                client.runs.create(problem="nguyen6-even", preset="paper").wait()
                return subset, time.perf_counter() - started
        finally:
            server.terminate()
