"""What a local session itself takes of a generation."""

import time
from typing import Any

import numpy as np

import roids
from benchmarks.arena.hosts import Floats
from benchmarks.measure import spread, table
from roids.sampling.settings import MethodName
from roids.warmup import warm_sampler

ROUNDS, _GENERATIONS, _N_MEMBERS = 5, 500, 500
_LARGE = 1_000_000


def run() -> str:
    warm_sampler()
    rows = []
    for n_cases in (1000, _LARGE):
        n_slow = 10 if n_cases == _LARGE else _GENERATIONS
        rounds = [
            (
                *_generation("adaptive", n_cases, _GENERATIONS),
                _generation("roids", n_cases, n_slow)[0],
            )
            for _ in range(ROUNDS if n_cases < _LARGE else 3)
        ]
        ours, shares, theirs = zip(*rounds, strict=True)
        rows.append(
            [f"{n_cases:,}", spread(ours, 1000), spread(theirs, 1000), f"{max(shares):.0%}"]
        )
    header = ["cases", "`adaptive`, ms", "`roids`, ms", "evaluations that `adaptive` asked for"]
    note = "At a million cases there are three rounds, and `roids` has ten generations."
    return f"{table(header, rows)}\n\n{note}"


def _generation(method: MethodName, n_cases: int, n_generations: int) -> tuple[float, float]:
    """Its seconds, and the share of the evaluations that were measurements."""
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (3, n_cases))
    y = np.sin(3 * X[0]) * X[1] + rng.normal(0, 4, n_cases) * (np.arange(n_cases) % 20 == 0)
    populations, evaluating = rng.normal(0, 0.2, (n_generations, _N_MEMBERS, 3)), 0.0

    def measure(members: Any, cases: Any = slice(None)) -> Floats:
        nonlocal evaluating
        started = time.perf_counter()
        residuals: Floats = populations[generation, members] @ X[:, cases] - y[cases]
        evaluating += time.perf_counter() - started
        return residuals

    session = roids.Session(
        n_cases=n_cases, population_size=_N_MEMBERS, method=method, transform="squared", seed=1
    )
    started = time.perf_counter()
    for generation in range(n_generations):
        cases = session.cases(generation, measure)
        if method == "adaptive":
            session.tell(generation, measure(slice(None), cases), measure)
    seconds = (time.perf_counter() - started - evaluating) / n_generations
    if method != "adaptive":
        return seconds, 0.0
    return seconds, session.findings().measured / session.findings().evaluations
