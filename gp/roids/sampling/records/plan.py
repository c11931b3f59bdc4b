"""What a session is created with, and the cases that have joined it since."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.order import Indices
from roids.sampling.samplers import kind_of, sampler_for
from roids.sampling.samplers.base import Sampler
from roids.sampling.samplers.method import Costs, Method
from roids.sampling.samplers.own import Own
from roids.sampling.samplers.schedule import NextRefresh, Schedule
from roids.sampling.settings import SessionSettings
from roids.sampling.values.case_errors import SamplingWarning
from roids.sampling.values.costs import costs_of
from roids.sampling.values.strata import Label, labels_of, numbered


@dataclass(frozen=True)
class Plan:
    n_cases: int  # At the start.
    population_size: int | None
    first_generation: int
    keep_refreshes: int | None
    settings: SessionSettings
    growth: tuple[tuple[int, int], ...] = ()  # From each of these generations on, so many cases.
    strata: tuple[Label, ...] | None = None  # Of all cases, also those that joined later.
    own_sampler: Sampler | None = None  # The caller's, in place of a method's name.
    costs: Costs = None  # Of all cases too.

    @cached_property
    def schedule(self) -> Schedule:
        grown_at = tuple(generation for generation, _ in self.growth)
        return Schedule(self.settings, self.first_generation, grown_at)

    @cached_property
    def learns(self) -> bool:
        """Whether what is told changes the subsets."""
        if self.own_sampler:
            return type(self.own_sampler).tell is not Sampler.tell
        return kind_of(self.settings.method).learns

    @cached_property
    def refreshes(self) -> bool:
        return not self.own_sampler and kind_of(self.settings.method).refreshes

    @cached_property
    def warnings(self) -> tuple[SamplingWarning, ...]:
        if not (names := self.settings.ignored):
            return ()
        detail = f'Method "{self.settings.method}" takes no notice of {", ".join(names)}.'
        return (SamplingWarning("setting_ignored", f"{detail} Leave that out, or change method."),)

    @property
    def n_bases_kept(self) -> int | None:
        """A sampler that learns needs one more, for the generation that it was last told of."""
        return self.keep_refreshes and self.keep_refreshes + self.learns

    @property
    def latest_n_cases(self) -> int:
        return self.growth[-1][1] if self.growth else self.n_cases

    def n_cases_at(self, generation: int) -> int:
        return next((n for start, n in reversed(self.growth) if start <= generation), self.n_cases)

    def sampler_at(self, generation: int) -> Method:
        """For the cases of that generation, before it has learnt anything."""
        n_cases = self.n_cases_at(generation)
        strata = None if self.strata is None else self._strata[:n_cases]
        if self.own_sampler is None:
            return sampler_for(self.settings, n_cases, strata, self.costs)
        own = Own(settings=self.settings, n_cases=n_cases, strata=strata, given=self.own_sampler)
        return own.restored({})

    def refresh_at(self, generation: int | None) -> NextRefresh | None:
        """None if no parents can be named: without a population's size, a tell asks for them."""
        if generation is None or not (self.refreshes and self.population_size):
            return None
        parents = self.schedule.parents(generation, self.population_size)
        return NextRefresh(generation, (parents + self.settings.index_base).tolist())

    def refresh_after(self, latest_refresh: int | None) -> NextRefresh | None:
        return self.refresh_at(self.schedule.due_after(latest_refresh))

    def reaching(self, generation: int) -> Self:
        """Raises InvalidInputError for a generation before the first."""
        if generation < self.first_generation:
            raise InvalidInputError(
                "generation_too_early",
                f"generation is {generation}, but the session's first_generation is "
                f"{self.first_generation}. Start from there.",
            )
        return self

    def digest(self, generation: int, *digests: str) -> str:
        """One digest for `digests` together with the cases of that generation."""
        n_cases = self.n_cases_at(generation)
        digest = hashlib.sha256(f"{n_cases} {digests}".encode())
        if self.strata is not None:  # Only those of added cases can differ within a session.
            digest.update(self._strata[self.n_cases : n_cases].astype("<i8").tobytes())
        if isinstance(self.costs, np.ndarray):
            digest.update(self.costs[self.n_cases : n_cases].tobytes())
        return digest.hexdigest()

    def checked(self) -> Self:
        """Raises InvalidInputError if the settings don't fit the population or the cases."""
        parents = self.settings.parents
        if parents and self.population_size and parents > self.population_size:
            raise InvalidInputError(
                "invalid_request",
                f"parents is {parents}, but population_size is {self.population_size}. Lower it.",
            )
        self.sampler_at(self.growth[-1][0] if self.growth else 0).check_subset_fits()
        return self

    def grown(self, generation: int, n_cases: int, strata: Any, costs: Any) -> Self:
        """The plan with `n_cases` in all from `generation` on; itself, if that is nothing new."""
        known = self.latest_n_cases
        if n_cases == known or any(n_cases == n for _, n in self.growth):
            return self
        if n_cases < known:
            raise InvalidInputError(
                "invalid_request",
                f"n_cases is {n_cases}, but the session already has {known} cases. Give the new "
                "total, not the number added.",
            )
        labels, prices, added = self.strata, self.costs, n_cases - known
        if labels is not None:
            labels += (None,) * added if strata is None else labels_of(strata, added)
        if isinstance(prices, np.ndarray):
            more = np.full(added, prices.mean()) if costs is None else costs_of(costs, added)
            prices = prices if isinstance(more, str) else np.append(prices, more)
        for name, given, own in ("strata", strata, labels), ("costs", costs, prices):
            if given is not None and (own is None or isinstance(own, str) or len(own) != n_cases):
                raise InvalidInputError(
                    "invalid_request",
                    f"{name} is given, but only a session created with a list of them takes more.",
                )
        growth = (*self.growth, (generation, n_cases))
        return replace(self, growth=growth, strata=labels, costs=prices).checked()

    def rewound(self, generation: int) -> Self:
        """Cases that joined before `generation` was asked for stay."""
        plan = replace(self, growth=tuple(each for each in self.growth if each[0] <= generation))
        n_cases, costs = plan.latest_n_cases, plan.costs
        costs = costs[:n_cases] if isinstance(costs, np.ndarray) else costs
        return replace(plan, strata=plan.strata and plan.strata[:n_cases], costs=costs)

    @cached_property
    def _strata(self) -> Indices:
        return numbered(self.strata or ())


def new_settings(given: Mapping[str, Any], population_size: int | None) -> SessionSettings:
    """The method is `adaptive` by default, but `roids` where the paper's settings ask for it."""
    method = given.get("method")
    if isinstance(method, Sampler):
        settings = SessionSettings.parse({**given, "method": None})
        return settings.model_copy(update={"method": type(method).__name__})
    is_papers = population_size is not None or given.get("outlier_rate") is not None
    default = "roids" if is_papers else "adaptive"
    return SessionSettings.parse({**given, "method": default if method is None else method})
