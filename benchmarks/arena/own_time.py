"""What a local session itself takes of a generation."""

import time
from itertools import product
from typing import Any

import numpy as np

import roids
from benchmarks.arena.hosts import Floats
from benchmarks.measure import spread, table
from roids.sampling.settings import Transform

ROUNDS, _GENERATIONS, _N_MEMBERS = 5, 500, 500


def run() -> str:
    rows = []
    for n_cases, form in product((1000, 1_000_000), ("residuals", "passes")):
        seconds, shares = zip(*(_generation(n_cases, form) for _ in range(ROUNDS)), strict=True)
        rows.append([f"{n_cases:,}", form, spread(seconds, 1000), f"{max(shares):.0%}"])
    return table(["cases", "told", "ms a generation", "evaluations that it asked for"], rows)


def _generation(n_cases: int, form: str) -> tuple[float, float]:
    """Its seconds, and the share of the evaluations that were measurements."""
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (3, n_cases))
    y = np.sin(3 * X[0]) * X[1] + rng.normal(0, 4, n_cases) * (np.arange(n_cases) % 20 == 0)
    populations, evaluating = rng.normal(0, 0.2, (_GENERATIONS, _N_MEMBERS, 3)), 0.0

    def measure(members: Any, cases: Any) -> Floats:
        nonlocal evaluating
        started = time.perf_counter()
        residuals: Floats = populations[generation, members] @ X[:, cases] - y[cases]
        values = residuals if form == "residuals" else (np.abs(residuals) > 0.3).astype(float)
        evaluating += time.perf_counter() - started
        return values

    transform: Transform = "squared" if form == "residuals" else "none"
    session = roids.Session(n_cases=n_cases, transform=transform, seed=1)
    started = time.perf_counter()
    for generation in range(_GENERATIONS):
        session.tell(generation, measure(slice(None), session.cases(generation)), measure)
    seconds = (time.perf_counter() - started - evaluating) / _GENERATIONS
    return seconds, session.findings().measured / session.findings().evaluations
