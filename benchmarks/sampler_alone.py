"""The sampler as `pip install ./gp` gives it, beside the same calls with the compiled kernels."""

import subprocess
import sys
import time
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import spread, table
from roids.warmup import warm_sampler

ROUNDS = 7
_FIRST_SUBSET = "import roids; roids.downsample([[0.1, 0.2, 9.0, 0.4]], size=2)"
_MANY_CASES = f"""
{_FIRST_SUBSET}
import time, numpy
errors = numpy.random.default_rng(0).random((5, 10_000))
started = time.perf_counter()
roids.downsample(errors, outlier_rate=0.05)
print(time.perf_counter() - started)
"""


def run() -> str:
    warm_sampler()
    with TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        alone = f"{folder}/bin/python"
        source = Path(__file__).parents[1] / "gp"
        subprocess.run([alone, "-I", "-m", "pip", "install", "--quiet", source], check=True)
        pythons = {"NumPy alone": [alone, "-I"], "with Numba": [sys.executable]}
        rounds = [[_times(python) for python in pythons.values()] for _ in range(ROUNDS)]
    rows = [
        [name, *(spread(each[position][column] for each in rounds) for column in range(2))]
        for position, name in enumerate(pythons)
    ]
    header = ["", "from starting Python to the first subset, s", "a subset of 10,000 cases, s"]
    return table(header, rows)


def _times(python: list[str]) -> tuple[float, float]:
    started = time.perf_counter()
    subprocess.run([*python, "-c", _FIRST_SUBSET], check=True)
    first = time.perf_counter() - started
    return first, float(subprocess.check_output([*python, "-c", _MANY_CASES]))
