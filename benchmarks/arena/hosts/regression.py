"""Tree GP on the `paper` engine, with + − ×, a division, and tournaments of 7 or ε-lexicase."""

import numpy as np

from benchmarks.arena.hosts import Floats, Host, Indices
from benchmarks.arena.hosts.tables import table_of
from roids.data.split import split
from roids.search.evolution.selection import lexicase_winners
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.engines import open_population
from roids.search.paper.population import squared
from roids.search.paper.settings import PaperSettings
from roids.search.presets import resolve_settings
from roids.streams import stream_for

# So that one exact or wild formula rules no mean. The target's variance is 1.
_BOUNDS = 1e-4, 10.0


class Regression(Host):
    is_geometric = True
    n_members, generations = 300, 25

    def __init__(
        self, problem: str, seed: int, outliers: float, selection: str, transform: str = "squared"
    ) -> None:
        table = table_of(problem, outliers, seed, most_cases=600)
        self.n_cases = len(table.y) - table.n_test
        self._tells_squares = transform == "none"
        self.settings = {"transform": transform, "selection": selection}
        primitives = ["add", "subtract", "multiply", "aq"]
        gp = {"population_size": self.n_members, "primitives": primitives}
        settings = resolve_settings(split(table, seed, by="rows"), preset="paper", seed=seed, gp=gp)
        assert isinstance(settings, PaperSettings)
        self._population = open_population(table, settings, None, WorkerPool(1))
        self._test = np.arange(self.n_cases, len(table.y))
        self._stream = np.array([stream_for("lexicase", seed)])

    def evaluate(self, members: Indices, cases: Indices) -> Floats:
        residuals = self._population.residuals(members, cases)
        return squared(residuals) if self._tells_squares else residuals

    def breed(self, values: Floats, losses: Floats) -> None:
        if self.settings["selection"] == "lexicase":
            self._population.breed(lexicase_winners(squared(values), self._stream))
        else:
            self._population.breed(self._population.hold_tournaments(losses))

    def loss(self, member: int) -> float:
        mse = self._population.mean_squared_errors(np.array([member]), self._test)[0]
        return float(np.clip(mse, *_BOUNDS))
