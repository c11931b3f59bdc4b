"""Three tree GP systems behind one interface, all with + − ×, a division and tournaments of 7."""

from typing import Protocol

import numpy as np

from benchmarks.equal_cost.problems import Floats
from roids.data.split import split
from roids.data.table import Indices, Table
from roids.search.evolution.selection import lexicase_winners
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.engines import open_population
from roids.search.paper.population import squared
from roids.search.paper.settings import PaperSettings
from roids.search.presets import resolve_settings
from roids.streams import stream_for


class Host(Protocol):
    def next_generation(self, cases: Indices) -> Floats:
        """Breed from the latest generation, if any, and give the new one's residuals."""

    def residuals(self, members: Indices, cases: Indices) -> Floats: ...


class PaperHost:
    """The `paper` preset's population: compiled, or of DEAP's trees and operators."""

    def __init__(self, table: Table, size: int, seed: int, engine: str, lexicase: bool) -> None:
        gp = {"population_size": size, "primitives": ["add", "subtract", "multiply", "aq"]}
        if engine == "deap":
            gp["max_size"] = 100  # Its time goes to copying and compiling large trees.
        settings = resolve_settings(
            split(table, seed), preset="paper", engine=engine, seed=seed, gp=gp
        )
        assert isinstance(settings, PaperSettings)
        self._population = open_population(table, settings, None, WorkerPool(1))
        self._everyone = np.arange(size)
        self._lexicase = np.array([stream_for("lexicase", seed)]) if lexicase else None
        self._latest: Floats | None = None

    def next_generation(self, cases: Indices) -> Floats:
        if self._latest is not None:
            self._population.breed(self._parents(squared(self._latest)))
        self._latest = self.residuals(self._everyone, cases)
        return self._latest

    def residuals(self, members: Indices, cases: Indices) -> Floats:
        return self._population.residuals(members, cases)

    def _parents(self, errors: Floats) -> Indices:
        if self._lexicase is not None:
            return lexicase_winners(errors, self._lexicase)
        return self._population.hold_tournaments(mean_errors(errors))


class GplearnHost:
    """gplearn's defaults otherwise: its protected division, constants and parsimony."""

    def __init__(self, table: Table, size: int, seed: int) -> None:
        from gplearn.genetic import SymbolicRegressor

        self._table = table
        self._model = SymbolicRegressor(
            population_size=size,
            generations=0,
            tournament_size=7,
            metric="mse",
            stopping_criteria=-1.0,
            warm_start=True,
            low_memory=True,
            random_state=np.random.RandomState(seed),
        )
        # gplearn breeds and evaluates in one call. The first refresh needs members before that.
        self._model.set_params(generations=1).fit(table.X[:2], table.y[:2])
        self._model.set_params(generations=0, warm_start=False)
        self._model.set_params(random_state=np.random.RandomState(seed))

    def next_generation(self, cases: Indices) -> Floats:
        self._model.generations += 1
        with np.errstate(all="ignore"):
            self._model.fit(self._table.X[cases], self._table.y[cases])
        self._model.warm_start = True
        return self.residuals(np.arange(self._model.population_size), cases)

    def residuals(self, members: Indices, cases: Indices) -> Floats:
        X, programs = self._table.X[cases], self._model._programs[-1]
        with np.errstate(all="ignore"):
            predictions: Floats = np.array([programs[each].execute(X) for each in members])
            return predictions - self._table.y[cases]


def mean_errors(errors: Floats) -> Floats:
    with np.errstate(all="ignore"):
        means = errors.mean(axis=1)
    return np.where(np.isnan(means), np.inf, means)
