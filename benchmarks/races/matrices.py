"""Whole matrices of members by cases: half to develop races on, and half held out."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.arena.hosts import Floats
from benchmarks.arena.hosts.tables import table_of
from benchmarks.inputs import input_file
from benchmarks.kept import kept
from roids.data.split import split
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.engines import open_population
from roids.search.paper.settings import PaperSettings
from roids.search.presets import resolve_settings

_POPULATION, _MOST_RACED, _CASES, _GENERATIONS = 300, 100, 400, {"deap": 40, "native": 150}

DEVELOPMENT = {
    "solvers": ("IPC2018", "OPENML-WEKA-2017", "SAT12-INDU"),
    "populations": ("deap friedman1", "deap kotanchek", "native pagie", "native friedman3"),
    "prompts": ("animals",),
}
HELD_OUT = {
    "solvers": ("MAXSAT-PMS-2016", "QBF-2016", "SAT18-EXP"),
    "populations": ("deap friedman2", "deap ripple", "native unwrapped-ball", "native ripple"),
    "prompts": ("reviews",),
}


class Matrix(NamedTuple):
    values: Floats
    are_scores: bool  # From 0 to 1. Otherwise they are squared errors of a standardised target.

    def gaps(self) -> Floats:
        """How far each member is behind the best, in points, and at most 100."""
        means = self.values.mean(axis=1) * (-1 if self.are_scores else 1)
        return np.asarray(100 * np.fmin(means - np.nanmin(means), 1))


def matrix(kind: str, name: str) -> Matrix:
    if kind == "solvers":
        values = np.loadtxt(input_file(f"races/{name}.csv"), delimiter=",")
        return Matrix(np.isfinite(values) * 1.0 if np.isinf(values).any() else values, True)
    if kind == "prompts":
        return Matrix(np.genfromtxt(Path(__file__).with_name(f"{name}.txt"), delimiter=1), True)
    return Matrix(
        np.array(kept(f"distinct members {name}", lambda: _population(*name.split()))), False
    )


def _population(engine: str, problem: str) -> list[list[float]]:
    """The squared errors of the last generation's distinct members, evolved on random tenths."""
    table = table_of(problem, 0.0, 0, _CASES)
    n_cases, rng = len(table.y) - table.n_test, np.random.default_rng(0)
    gp = {"population_size": _POPULATION, "primitives": ["add", "subtract", "multiply", "aq"]}
    gp |= {"max_size": 100} if engine == "deap" else {}  # It is slow on large trees.
    settings = resolve_settings(split(table, 0), preset="paper", engine=engine, seed=0, gp=gp)
    assert isinstance(settings, PaperSettings)
    population = open_population(table, settings, None, WorkerPool(1))
    everyone = np.arange(_POPULATION)
    for _ in range(_GENERATIONS[engine]):
        cases = rng.choice(n_cases, n_cases // 10, replace=False)
        population.breed(
            population.hold_tournaments(population.mean_squared_errors(everyone, cases))
        )
    residuals = population.residuals(everyone, np.arange(n_cases))
    distinct = rng.permutation(np.unique(residuals.round(9), axis=0))[:_MOST_RACED]
    errors: list[list[float]] = np.square(distinct).tolist()
    return errors
