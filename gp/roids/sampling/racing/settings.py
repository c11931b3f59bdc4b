"""A race's settings, with their defaults and bounds."""

import math
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field

from roids.errors import InvalidInputError
from roids.sampling.order import NO_CASES, Floats, Indices
from roids.sampling.racing.known import Known, indices_of
from roids.sampling.samplers.method import Costs
from roids.sampling.settings import Seed, ValueSettings, setting
from roids.sampling.values.costs import costs_of

DEFAULT_CONFIDENCE = 0.95


class RaceSettings(ValueSettings):
    """All that a step depends on, besides the cells that are known."""

    budget: Annotated[float, Field(ge=0)] | None = setting(
        None, "The race ends when the known cells are so many, or cost so much."
    )
    confidence: Annotated[float, Field(ge=0.5, le=1)] | None = setting(
        None, "It ends when the leader is best with this probability: 0.95 without `budget`."
    )
    tolerance: Annotated[float, Field(ge=0)] = setting(
        0.0, "A member whose mean is within this of the best is as good."
    )
    lowest: float | None = setting(
        None, "No value is lower, after `transform`. For errors it is 0."
    )
    highest: float | None = setting(
        None, "No value is higher. With bounds, `confidence` is reached sooner."
    )
    seed: Seed = setting(0, "Fixes the cases' order. 0 if left out.")

    @classmethod
    def _completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        ends = given.get("lowest"), given.get("highest")
        if (
            all(isinstance(end, int | float) for end in ends)
            and given["lowest"] >= given["highest"]
        ):
            raise ValueError("lowest must be less than highest")
        return given if "budget" in given else {"confidence": DEFAULT_CONFIDENCE, **given}

    def bounds(self, are_booleans: bool) -> tuple[float, float]:
        """The least and the greatest loss."""
        low = 0.0 if self.sign > 0 or are_booleans else -math.inf
        high = 1.0 if are_booleans else math.inf
        low = low if self.lowest is None else self.lowest
        high = high if self.highest is None else self.highest
        return (low, high) if self.sign > 0 else (-high, -low)


class Rules(NamedTuple):
    """The settings, and the lists that go with a number of cases."""

    settings: RaceSettings
    costs: Costs = None
    excluded: Indices = NO_CASES

    @classmethod
    def of(cls, settings: RaceSettings, n_cases: int, costs: Any, excluded: Any) -> Self:
        out = NO_CASES if excluded is None else indices_of(excluded, n_cases, settings, "excluded")
        if len(out := np.unique(out)) == n_cases:
            raise InvalidInputError("invalid_request", "excluded has every case. Leave some in.")
        return cls(settings, None if costs is None else costs_of(costs, n_cases), out)

    def paid(self, known: Known) -> tuple[int, float]:
        """How many of the known cells count, and what they cost."""
        counts = ~np.isin(known.cases, self.excluded)
        costs = self.costs_of(known.cases[counts], known.values[counts])
        return int(counts.sum()), float((counts if costs is None else costs).sum())

    def costs_of(self, cases: Indices, values: Floats) -> Floats | None:
        """A run that failed without a value took as long as the threshold, or as the slowest."""
        if not isinstance(self.costs, str):
            return None if self.costs is None else self.costs[cases]
        is_timed, times = np.isfinite(values), np.minimum(np.abs(values), 1e290)
        longest = abs(self.settings.failure_threshold or times[is_timed].max(initial=0))
        return np.where(is_timed, times, longest)
