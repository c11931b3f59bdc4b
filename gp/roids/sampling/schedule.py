"""Lines 1 and 2 of the paper's Algorithm 1: when errors are due, and from which parents."""

import functools
from dataclasses import dataclass

import numpy as np

from roids.sampling.methods import kind_of
from roids.sampling.order import first_in_order
from roids.sampling.settings import SessionSettings
from roids.streams import stream_for


@dataclass(frozen=True)
class NextRefresh:
    """At `generation`, evaluate the members `parents` of the population on all cases."""

    generation: int
    parents: list[int]


@dataclass(frozen=True)
class Schedule:
    settings: SessionSettings
    population_size: int
    first_generation: int = 0
    grown_at: tuple[int, ...] = ()  # New cases need new errors.

    def next_refresh(self, latest_refresh: int | None) -> NextRefresh | None:
        """The refresh after the one at generation `latest_refresh`; None if none is ever due."""
        if not kind_of(self.settings.method).refreshes:
            return None
        generation = self.due_after(latest_refresh)
        return NextRefresh(generation, self.parents(generation))

    def due_after(self, latest_refresh: int | None) -> int:
        if latest_refresh is None:
            return self.first_generation
        interval = self.settings.refresh_interval
        regular = (latest_refresh // interval + 1) * interval
        return min(regular, next((at for at in self.grown_at if at > latest_refresh), regular))

    def parents(self, generation: int) -> list[int]:
        count = self.settings.parent_count(self.population_size)
        chosen = _parents(self.settings.seed, generation, self.population_size, count)
        return [parent + self.settings.index_base for parent in chosen]


# Every reply until a refresh names its parents again.
@functools.lru_cache(maxsize=64)
def _parents(seed: int | str, generation: int, population_size: int, count: int) -> list[int]:
    stream = stream_for("parents", seed, generation)
    return sorted(first_in_order(np.arange(population_size), count, stream).tolist())
