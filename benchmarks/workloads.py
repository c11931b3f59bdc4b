"""The data that the engine benchmarks use, and one measured run of ours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.inputs import problem_table
from benchmarks.measure import memory_mib
from roids.data.split import Dataset, split
from roids.data.table import Table
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids.warmup import warm_engine


@dataclass(frozen=True)
class Outcome:
    seconds: float
    nodes: float  # Of all the individuals scored.
    mean_size: float
    peak_mib: float
    test_mse: float


def dataset(source: str | int, seed: int) -> Dataset:
    """A built-in problem, or that many rows of friedman1 with five idle columns and unit noise."""
    if isinstance(source, str):
        return split(problem_table(source, seed), seed)
    generator = np.random.default_rng(seed)
    X = generator.random((source, 10))
    y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + X[:, 3:5] @ [10, 5]
    return split(Table.from_arrays(X, y + generator.normal(size=source)), seed)


def our_run(
    source: str | int, seed: int, method: str = "roids", engine: str = "native", **gp: Any
) -> Outcome:
    warm_engine()
    data = dataset(source, seed)
    settings = resolve_settings(
        data, preset="paper", engine=engine, seed=seed, sampling={"method": method}, gp=gp
    )
    run = advance(data, settings, None)
    assert run.result is not None
    sizes = [record.mean_size for record in run.history]
    nodes = sum(sizes) * settings.gp.population_size
    test_mse = np.inf if run.result.test_mse is None else run.result.test_mse
    return Outcome(run.result.seconds, nodes, float(np.mean(sizes)), memory_mib(), test_mse)
