"""What a method fills in that is told how each generation did."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.methods.base import Lesson, Method
from roids.sampling.order import Indices


class Measurement(NamedTuple):
    """Members of the population that was just told, and the cases to evaluate them on."""

    members: Indices
    cases: Indices


class Tally(NamedTuple):
    """Evaluations of one member on one case, so far."""

    told: int = 0
    measured: int = 0
    on_all_cases: int = 0  # What the members that were told would have taken without subsets.


@dataclass(frozen=True)
class Listener(Method):
    """It sees to `strata` and `always` itself. What it has learnt holds when cases are added."""

    listens = True

    tally: Tally = Tally()  # noqa: RUF009

    @abstractmethod
    def hear(self, generation: int, told: NDArray[np.float64]) -> Lesson:
        """The small lesson in a generation's errors, or in its fitness values if `told` is flat."""

    @property
    @abstractmethod
    def request(self) -> Measurement | None:
        """What it would like measured now. The wish lapses with the next lesson."""

    @abstractmethod
    def measured(self, errors: NDArray[np.float64]) -> Self:
        """The method that knows the errors that `request` asks for."""

    @abstractmethod
    def snapshot(self) -> Lesson:
        """One lesson that teaches a new method all that this one knows."""

    @property
    @abstractmethod
    def hard(self) -> Indices:
        """The cases that it takes for hard, hardest first. `excluded` has the wrong ones."""

    @property
    def n_hard(self) -> int:
        return len(self.hard)
