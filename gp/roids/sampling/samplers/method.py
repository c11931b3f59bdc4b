"""A sampler as sessions, servers and runs see it: its weights, its stored form and its cost."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.fitness import Results
from roids.sampling.order import NO_CASES, Floats, Indices
from roids.sampling.samplers.base import Sampler

# What a session stores of a sampler, or of what it was told. On a server, all values are arrays.
State = Mapping[str, Any]
Costs = Floats | Literal["values"] | None

# The unit of work is one term of a distance. Giving a case its place in a random order costs more.
ORDERING_WORK = 100


class Draw(NamedTuple):
    """A subset. Its weighted mean estimates the mean over the cases that are not excluded."""

    cases: Indices
    unequal: Floats | None = None  # The weights, unless they are equal.

    @property
    def weights(self) -> Floats:
        weights = np.ones(len(self.cases)) if self.unequal is None else self.unequal.astype(float)
        return np.asarray(weights / weights.sum())


@dataclass(frozen=True, kw_only=True)
class Method(Sampler):
    """Immutable. `lesson` turns a tell into storable state, and `restored` applies that state."""

    # Whether it starts anew from a few parents' errors on all cases, at each `refresh_interval`.
    refreshes: ClassVar[bool] = False
    learns: ClassVar[bool] = False  # Whether what is told changes its subsets.
    learns_from_every_part: ClassVar[bool] = False  # And not just from a generation's first.

    costs: Costs = None

    def draw(self, generation: int) -> Draw:
        raise NotImplementedError

    def ask(self, generation: int) -> Indices:
        return self.draw(generation).cases

    def lesson(self, generation: int, cases: Indices, results: Results) -> State:
        """What it takes from a tell."""
        return {}

    def measurement(self, cases: Indices, errors: Floats) -> State:
        """What it takes from the errors that it asked for."""
        return {}

    def snapshot(self) -> State:
        """All that it has learnt."""
        return {}

    def restored(self, state: State) -> Self:
        """The sampler after a lesson or a measurement, or as it was at a snapshot."""
        return self

    def is_worth_a_snapshot(self, before: Self) -> bool:
        return True

    def grown(self, blank: "Method") -> Self:
        """What it knows, for the cases of `blank`."""
        return replace(self, n_cases=blank.n_cases, strata=blank.strata, costs=blank.costs)

    @property
    def lean(self) -> float:
        """From 0, where fitness is the weighted mean, to 1, where it is the plain one."""
        return 0.0

    @property
    def excluded_loss(self) -> tuple[float, float]:
        """The excluded cases' share of all, and what they add to the mean loss."""
        return 0.0, 0.0

    def with_size(self, size: int) -> Self:
        return replace(self, settings=self.settings.model_copy(update={"size": size, "rate": None}))

    @property
    def always(self) -> Indices:
        """The cases that every subset holds, each once."""
        if not self.settings.always:
            return NO_CASES
        cases = list(dict.fromkeys(self.settings.always))
        return np.array(cases, np.int64) - self.settings.index_base

    @property
    def strata_to_cover(self) -> Indices:
        """The strata that need a place in a subset, since none of the `always` cases is theirs."""
        if self.strata is None:
            return NO_CASES
        return np.delete(np.arange(self.strata.max() + 1), self.strata[self.always])

    @property
    def n_outliers(self) -> int:
        """The fewest cases that no subset may hold."""
        return 0

    @property
    def n_hard(self) -> int:
        return len(self.hard)

    @property
    def n_examined(self) -> int:
        return 0

    @property
    def nbytes(self) -> int:
        return self.excluded.nbytes

    def work(self, n_measured: int = 0) -> int:
        """About what one subset costs, now or once so many values have been measured."""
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
