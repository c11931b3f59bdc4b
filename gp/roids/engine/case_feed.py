"""Algorithm 1 inside a run: which training rows each generation is scored on."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from roids.engine.checkpoint import Checkpoint
from roids.engine.crew import Crew
from roids.engine.population import Indices
from roids.engine.settings import RunSettings
from roids.sampling.pool import CasePool, refresh
from roids.sampling.schedule import Schedule
from roids.sampling.settings import SessionSettings

# The parents' errors on some rows. Given no parents, those of the latest refresh are meant.
ParentErrors = Callable[[Indices | None, Indices], NDArray[np.float64]]


class CaseFeed:
    """Also keeps the checkpoint's counts of inclusions and exclusions."""

    def __init__(self, settings: RunSettings, state: Checkpoint, crew: Crew) -> None:
        self._state = state
        self._crew = crew
        self._sampler = settings.sampler()
        self._population_size = settings.gp.population_size
        self._pool: CasePool | None = None
        self._subsets: dict[int, Indices] = {}

    def next_rows(self, parent_errors: ParentErrors) -> Indices:
        state, generation = self._state, self._state.progress.generation
        if self._sampler is None:
            state.included += 1
            return state.rows
        pool = self._pool = self._current_pool(self._sampler, parent_errors)
        if not self._subsets:
            self._draw_ahead(pool, generation, self._sampler.refresh_interval)
        cases = self._subsets.pop(generation)
        state.included[cases] += 1
        state.excluded[pool.excluded] += 1
        return state.rows[cases]

    def _current_pool(self, sampler: SessionSettings, parent_errors: ParentErrors) -> CasePool:
        rows, generation = self._state.rows, self._state.progress.generation
        if sampler.method == "rds":
            return self._pool or refresh(None, sampler, len(rows))
        if generation % sampler.refresh_interval == 0:
            parents = Schedule(sampler, self._population_size).parents(generation)
            return refresh(parent_errors(np.array(parents), rows), sampler)
        return self._pool or refresh(parent_errors(None, rows), sampler)

    def _draw_ahead(self, pool: CasePool, generation: int, interval: int) -> None:
        """A traversal can't be shared out, so each thread draws another generation's subset."""

        def draw(_thread: int, ahead: int) -> None:
            cases = pool.subset(generation + ahead)
            cases.sort()  # The rows are then read in the order of memory.
            self._subsets[generation + ahead] = cases

        self._crew.share(min(self._crew.size, interval - generation % interval), draw)
