"""Many runs, kept on disk, and their ratios with intervals."""

import ast
import functools
import hashlib
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.equal_cost.problems import OUTLIER_SHARES, Floats
from benchmarks.equal_cost.race import Entry, race
from benchmarks.kept import kept, on_all_cores
from roids.sampling.samplers import adaptive

RANDOM = Entry("rds", 0.1)
ADAPTIVE = Entry("adaptive")
CONDITIONS = ("clean", "5% outliers", "15% outliers")

# A test MSE counts within these bounds, so that one exact or wild formula rules no mean. The
# target's variance is 1.
_BOUNDS = 1e-4, 10.0


def log_errors(entry: Entry, problems: Sequence[str], n_seeds: int) -> Floats:
    """(conditions, problems, seeds, marks)"""
    runs = list(product(OUTLIER_SHARES, problems, range(n_seeds)))
    curves = on_all_cores(functools.partial(curve, entry), *zip(*runs, strict=True))
    shape = (len(OUTLIER_SHARES), len(problems), n_seeds, -1)
    return np.asarray(np.log(np.clip(curves, *_BOUNDS)).reshape(shape))


def curve(entry: Entry, outliers: float, problem: str, seed: int) -> list[float]:
    code = adaptive_digest() if entry.method == "adaptive" else ""
    key = f"equal cost {code} {entry} {problem} {outliers} {seed}"
    return kept(key, lambda: race(entry, problem, outliers, seed))


def with_interval(logs: Floats) -> tuple[float, float, float]:
    """The geometric mean of (problems, seeds), and its 95% interval over the seeds."""
    n_problems, n_seeds = logs.shape
    variance = logs.var(axis=1, ddof=1).mean()
    reach = 1.96 * np.sqrt(variance / (n_problems * n_seeds))
    mean = logs.mean()
    return float(np.exp(mean)), float(np.exp(mean - reach)), float(np.exp(mean + reach))


def ratio(logs: Floats) -> str:
    return "{:.2f} ({:.2f}–{:.2f})".format(*with_interval(logs))


@functools.cache
def adaptive_digest() -> str:
    """Of the method's code. The other methods' subsets never change."""
    paths = sorted(Path(adaptive.__file__).parent.glob("*.py"))
    code = "".join(ast.dump(ast.parse(path.read_text())) for path in paths)
    return hashlib.sha256(code.encode()).hexdigest()
