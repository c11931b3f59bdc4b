"""What the run loop asks of an engine."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from roids.data.table import Indices, Table
from roids.expression.trees import Forest
from roids.search.crew import Crew
from roids.search.settings import RunSettings


class SavedPopulation(NamedTuple):
    forest: Forest
    random_state: NDArray[np.uint64]


class Population(Protocol):
    """Trees and their own random generator. `members` are positions in the population."""

    def sizes(self) -> NDArray[np.int64]:
        """The number of nodes of each member."""

    def mean_squared_errors(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        """(members,), infinite for one that overflows or gives NaN on any row."""

    def squared_errors(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        """(members, rows)"""

    def hold_tournaments(self, fitness: NDArray[np.float64]) -> Indices:
        """A winner for each place in the population. Low fitness is good."""

    def breed(self, parents: Indices) -> None:
        """Become the next generation, by crossover and mutation of these."""

    def forest(self, members: Indices) -> Forest: ...

    def random_state(self) -> NDArray[np.uint64]: ...


def open_population(
    table: Table, settings: RunSettings, saved: SavedPopulation | None, crew: Crew
) -> Population:
    """A saved population, or else the run's first."""
    if settings.engine == "deap":
        from roids.search.paper.on_deap import DeapPopulation

        return DeapPopulation(table, settings, saved)
    from roids.search.paper.compiled.population import CompiledPopulation

    return CompiledPopulation(table, settings, saved, crew)
