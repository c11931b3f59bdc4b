"""What a session is created with, and the cases that have joined it since."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.methods import kind_of, method_for
from roids.sampling.methods.base import Method
from roids.sampling.order import Indices
from roids.sampling.schedule import Schedule
from roids.sampling.settings import SessionSettings
from roids.sampling.strata import Label, labels_of, numbered


@dataclass(frozen=True)
class Plan:
    n_cases: int  # At the start.
    population_size: int
    first_generation: int
    keep_refreshes: int | None
    settings: SessionSettings
    growth: tuple[tuple[int, int], ...] = ()  # From each of these generations on, so many cases.
    strata: tuple[Label, ...] | None = None  # Of all cases, also those that joined later.

    @property
    def schedule(self) -> Schedule:
        grown_at = tuple(generation for generation, _ in self.growth)
        return Schedule(self.settings, self.population_size, self.first_generation, grown_at)

    @property
    def listens(self) -> bool:
        """Whether its method is told of each generation, which counts from the next one on."""
        return kind_of(self.settings.method).listens

    @property
    def latest_n_cases(self) -> int:
        return self.growth[-1][1] if self.growth else self.n_cases

    def n_cases_at(self, generation: int) -> int:
        return next((n for start, n in reversed(self.growth) if start <= generation), self.n_cases)

    def method_at(self, generation: int) -> Method:
        """Its method for the cases of that generation, before it has learnt anything."""
        n_cases = self.n_cases_at(generation)
        strata = None if self.strata is None else self._strata[:n_cases]
        return method_for(self.settings, n_cases, strata)

    def digest(self, generation: int, *digests: str) -> str:
        """One digest for `digests` together with the cases of that generation."""
        n_cases = self.n_cases_at(generation)
        digest = hashlib.sha256(f"{n_cases} {digests}".encode())
        if self.strata is not None:  # Only those of added cases can differ within a session.
            digest.update(self._strata[self.n_cases : n_cases].astype("<i8").tobytes())
        return digest.hexdigest()

    def checked(self) -> Self:
        """Raises InvalidInputError if the settings don't fit the population or the cases."""
        parents = self.settings.parents
        if parents is not None and parents > self.population_size:
            raise InvalidInputError(
                "invalid_request",
                f"parents is {parents}, but population_size is {self.population_size}. Lower it.",
            )
        self.method_at(self.growth[-1][0] if self.growth else 0).check_subset_fits()
        return self

    def grown(self, generation: int, n_cases: int, strata: Any, latest_refresh: int | None) -> Self:
        """The plan with `n_cases` in all from `generation` on; itself, if that is nothing new."""
        known = self.latest_n_cases
        if n_cases == known or (generation, n_cases) in self.growth:
            return self
        if n_cases < known:
            raise InvalidInputError(
                "invalid_request",
                f"n_cases is {n_cases}, but the session already has {known} cases. Give the new "
                "total, not the number added.",
            )
        earliest = max(self.growth[-1][0] if self.growth else 0, _after(latest_refresh))
        if generation < earliest:
            raise ConflictError(
                "generation_conflict",
                f"generation is {generation}, but cases can join only from generation {earliest} "
                f"on. To go back, rewind the session to generation {generation} first.",
            )
        labels = self.strata
        if labels is not None:
            added = n_cases - known
            labels += (None,) * added if strata is None else labels_of(strata, added)
        elif strata is not None:
            raise InvalidInputError(
                "invalid_request", "strata is given, but the session was created without them."
            )
        return replace(self, growth=(*self.growth, (generation, n_cases)), strata=labels).checked()

    def rewound(self, generation: int) -> Self:
        """Cases that joined before `generation` was asked for stay."""
        plan = replace(self, growth=tuple(each for each in self.growth if each[0] <= generation))
        return replace(plan, strata=plan.strata and plan.strata[: plan.latest_n_cases])

    @cached_property
    def _strata(self) -> Indices:
        return numbered(self.strata or ())


def _after(generation: int | None) -> int:
    return 0 if generation is None else generation + 1
