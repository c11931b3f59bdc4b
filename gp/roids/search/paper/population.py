"""What the paper's search asks of an engine."""

from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from roids.data.table import Indices
from roids.expression.trees import Forest
from roids.search.checkpoint import Checkpoint, forest_arrays, forest_in


class SavedPopulation(NamedTuple):
    """What this search keeps in a checkpoint: unscored trees, and their generator."""

    forest: Forest
    random_state: NDArray[np.uint64]

    @classmethod
    def of(cls, state: Checkpoint) -> Self | None:
        """None before the first generation and after the last."""
        if "population_sizes" not in state.search:
            return None
        return cls(forest_in(state.search, "population"), state.search["random_state"])

    def arrays(self) -> dict[str, NDArray[Any]]:
        members = forest_arrays(self.forest, "population") if len(self.forest.sizes) else {}
        return {**members, "random_state": self.random_state}


class Population(Protocol):
    """Trees and their own random generator. `members` are positions in the population."""

    def sizes(self) -> NDArray[np.int64]:
        """The number of nodes of each member."""

    def mean_squared_errors(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        """(members,), infinite for one that overflows or gives NaN on any row."""

    def residuals(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        """(members, rows) predictions less targets."""

    def hold_tournaments(self, fitness: NDArray[np.float64]) -> Indices:
        """A winner for each place in the population. Low fitness is good."""

    def breed(self, parents: Indices) -> None:
        """Become the next generation, by crossover and mutation of these."""

    def forest(self, members: Indices) -> Forest: ...

    def random_state(self) -> NDArray[np.uint64]: ...


def squared(residuals: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(all="ignore"):
        return np.square(residuals)
