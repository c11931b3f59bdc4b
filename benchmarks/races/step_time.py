"""The time of one step on 200 members and 10,000 cases, at every step of whole races."""

import time
from typing import Any

import numpy as np

import roids
from benchmarks.arena.hosts import Floats
from benchmarks.measure import figure, table

_SHAPE = 200, 10_000


def run() -> str:
    rng = np.random.default_rng(0)
    ability, hardness = rng.normal(0, 0.5, (_SHAPE[0], 1)), rng.normal(size=_SHAPE[1])
    passes = (ability + rng.logistic(size=_SHAPE) > hardness).astype(np.float64)
    residuals = hardness + np.exp(ability) * rng.normal(size=_SHAPE)
    scores, errors = {"direction": "maximize", "lowest": 0, "highest": 1}, {"transform": "squared"}
    rows = [
        _row("passes, a budget of 10%", passes, budget=passes.size // 10, **scores),
        _row("residuals, a budget of 10%", residuals, budget=passes.size // 10, **errors),
        _row("passes, confidence 0.95", passes, **scores),
        _row("residuals, confidence 0.95", residuals, **errors),
    ]
    return table(["", "steps", "median step, ms", "slowest step, ms"], rows)


def _row(name: str, values: Floats, **settings: Any) -> list[str]:
    known, seconds = np.ma.masked_array(np.zeros(_SHAPE), True), []
    while True:
        started = time.perf_counter()
        step = roids.race(known, **settings)
        seconds.append(time.perf_counter() - started)
        if not step.measure:
            break
        known[np.ix_(*step.measure)] = values[np.ix_(*step.measure)]
    return [name, str(len(seconds)), *(figure(1000 * f(seconds)) for f in (np.median, np.max))]
