"""What the arena needs of an evolutionary system."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class Host(ABC):
    """One run on one problem."""

    # All that a user would tell a session: `transform`, `direction`, `selection` and `costs`.
    settings: Mapping[str, Any] = {}
    # Whether losses span orders of magnitude, so that seeds are averaged by their logarithms.
    is_geometric: ClassVar[bool] = False

    n_cases: int
    n_members: int
    generations: int  # The run may cost as much as this many on all cases.

    @abstractmethod
    def evaluate(self, members: Indices, cases: Indices) -> Floats: ...

    @abstractmethod
    def breed(self, values: Floats, losses: Floats) -> None:
        """From everyone's values on the subset, and one number for each: the lower the better."""

    @abstractmethod
    def loss(self, member: int) -> float:
        """The member's true loss, which no sampler sees."""

    def cost(self, values: Floats) -> float:
        """Of evaluating these, in units of a usual evaluation."""
        return values.size

    def finalists(self) -> Self:
        """A host whose members are those among whom the final choice is made."""
        return self

    def candidate(self, values: Floats) -> int | None:
        """A member that may be a solution, and so is to be evaluated on all cases."""
        return None


def tournaments(losses: Floats, size: int, random: np.random.Generator) -> Indices:
    """A winner for each member. Ties go to whoever was drawn first."""
    drawn = random.integers(len(losses), size=(len(losses), size))
    return np.asarray(drawn[np.arange(len(losses)), losses[drawn].argmin(axis=1)])
