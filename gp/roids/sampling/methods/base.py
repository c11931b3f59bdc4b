"""What every sampling method fills in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from roids.errors import InvalidInputError
from roids.sampling.case_errors import SamplingWarning
from roids.sampling.order import Indices
from roids.sampling.settings import SamplingSettings

# What a method is told, as named arrays. A session saves its lessons, and nothing else of a method.
Lesson = Mapping[str, NDArray[Any]]

# The unit of work is one term of a distance. Giving a case its place in a random order costs more.
ORDERING_WORK = 100


@dataclass(frozen=True)
class Method(ABC):
    """A way to pick cases, with all that it has learnt.

    It never changes, so threads may share it. Its indices count from 0, whatever `index_base` is.
    """

    # Whether a few parents' errors on all cases are due every `refresh_interval` generations.
    refreshes: ClassVar[bool] = False
    listens: ClassVar[bool] = False  # Whether it is a `Listener`.

    settings: SamplingSettings
    n_cases: int
    strata: Indices | None = None  # Each case's stratum, numbered from 0 without holes.
    excluded: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    warnings: tuple[SamplingWarning, ...] = ()

    @abstractmethod
    def subset(self, generation: int) -> Indices:
        """The generation's cases, in the order picked."""

    def learn(self, lesson: Lesson) -> Self:
        """The method that also knows this. A refresh's lesson is `errors`, as they were sent."""
        return self

    @property
    def size(self) -> int:
        return self.settings.subset_size(self.n_cases)

    @property
    def always(self) -> Indices:
        """The cases that every subset holds, each once."""
        cases = list(dict.fromkeys(self.settings.always or ()))
        return np.array(cases, np.int64) - self.settings.index_base

    @property
    def strata_to_cover(self) -> Indices:
        """The strata that need a place in a subset, since none of the `always` cases is theirs."""
        if self.strata is None:
            return np.empty(0, np.int64)
        return np.delete(np.arange(self.strata.max() + 1), self.strata[self.always])

    @property
    def n_outliers(self) -> int:
        """The fewest cases that a lesson makes it exclude."""
        return 0

    @property
    def estimates_outliers(self) -> bool:
        """Whether a lesson's `n_outliers`, from a caller who can count them, is of use to it."""
        return False

    @property
    def nbytes(self) -> int:
        return self.excluded.nbytes

    def work(self, lesson: Lesson | None = None) -> int:
        """About what one subset costs, now or once `lesson` is learnt."""
        return ORDERING_WORK * self.n_cases

    def check_subset_fits(self) -> None:
        """Raises InvalidInputError if a subset can't hold all that it must, or can't be filled."""
        base, always = self.settings.index_base, self.always
        if len(strays := always[(always < 0) | (always >= self.n_cases)]):
            raise InvalidInputError(
                "invalid_request",
                f"always has case {strays[0] + base}, but the cases run from {base} to "
                f"{self.n_cases - 1 + base}.",
            )
        field = "size" if self.settings.size else "rate"
        n_kept, n_strata = self.n_cases - self.n_outliers, len(self.strata_to_cover)
        if self.size > n_kept:
            raise InvalidInputError(
                "subset_too_large",
                f"{field} asks for {self.size} cases, but only {n_kept} of {self.n_cases} are "
                f"kept. Lower {field}{' or outlier_rate' if self.n_outliers else ''}.",
            )
        if self.size < len(always) + n_strata:
            raise InvalidInputError(
                "subset_too_small",
                f"{field} asks for {self.size} cases, but a subset must hold {len(always)} for "
                f"always and {n_strata} for strata. Raise {field}.",
            )
