"""Lines 1 and 2 of the paper's Algorithm 1: when a refresh is due, and from which parents."""

import functools
from dataclasses import dataclass

import numpy as np

from roids.sampling.order import Indices, first_in_order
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
    first_generation: int = 0
    grown_at: tuple[int, ...] = ()  # New cases need new errors.

    def due_after(self, latest_refresh: int | None) -> int:
        if latest_refresh is None:
            return self.first_generation
        interval = self.settings.refresh_interval
        regular = (latest_refresh // interval + 1) * interval
        return min(regular, next((at for at in self.grown_at if at > latest_refresh), regular))

    def parents(self, generation: int, n_members: int) -> Indices:
        count = self.settings.parent_count(n_members)
        return np.array(_drawn(self.settings.seed, generation, n_members, count))


# Every reply until a refresh names its parents again.
@functools.lru_cache(maxsize=64)
def _drawn(seed: int | str, generation: int, n_members: int, count: int) -> list[int]:
    stream = stream_for("parents", seed, generation)
    return sorted(first_in_order(np.arange(n_members), count, stream).tolist())
