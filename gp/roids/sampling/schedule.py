"""Lines 1 and 2 of Algorithm 1: when errors are due, and from which parents."""

from dataclasses import dataclass

import numpy as np

from roids.compiled.splitmix import stream_for
from roids.sampling.order import first_in_order
from roids.sampling.settings import SessionSettings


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

    def next_refresh(self, latest_refresh: int | None) -> NextRefresh | None:
        """The refresh after the one at generation `latest_refresh`; None if none is ever due."""
        if self.settings.method == "rds":
            return None
        generation = self.due_after(latest_refresh)
        return NextRefresh(generation, self.parents(generation))

    def due_after(self, latest_refresh: int | None) -> int:
        if latest_refresh is None:
            return self.first_generation
        interval = self.settings.refresh_interval
        return (latest_refresh // interval + 1) * interval

    def parents(self, generation: int) -> list[int]:
        chosen = first_in_order(
            np.arange(self.population_size),
            self.settings.parent_count(self.population_size),
            stream_for("parents", self.settings.seed, generation),
        )
        return sorted((chosen + self.settings.index_base).tolist())
