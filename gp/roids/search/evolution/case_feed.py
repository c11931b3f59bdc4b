"""Algorithm 1 inside a run: which training rows each generation is scored on."""

import warnings
from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from roids.data.table import Indices, Table
from roids.sampling.methods import method_for
from roids.sampling.methods.base import Method
from roids.sampling.methods.listener import Listener
from roids.sampling.schedule import Schedule
from roids.sampling.settings import SessionSettings
from roids.search.checkpoint import Checkpoint
from roids.search.evolution.threads import WorkerPool
from roids.search.settings import RunSettings


class ErrorSource(Protocol):
    def parent_errors(self, parents: Indices | None, rows: Indices) -> NDArray[np.float64]:
        """(parents, rows) squared errors. None stands for the latest refresh's parents."""

    def count_outliers(self) -> int:
        """How many cases "auto" excludes, going by the best formula so far."""


class CaseFeed:
    """Also keeps the checkpoint's counts of inclusions and exclusions."""

    def __init__(
        self, table: Table, settings: RunSettings, state: Checkpoint, workers: WorkerPool
    ) -> None:
        self._state = state
        self._workers = workers
        self._sampler = settings.sampler()
        self._population_size = settings.gp.population_size
        self._method: Method | None = None
        self._subsets: dict[int, Indices] = {}
        # The cases that the sampler gets to see, and those that are kept from it for good.
        is_filtered = np.zeros(len(state.rows), np.bool_)
        if settings.sampling.method == "lof_ids":
            is_resumed = state.progress.generation > 0
            is_filtered = state.excluded > 0 if is_resumed else _local_outliers(table, state.rows)
        self._cases, self._filtered = np.flatnonzero(~is_filtered), np.flatnonzero(is_filtered)

    def next_rows(self, source: ErrorSource) -> Indices:
        state, generation = self._state, self._state.progress.generation
        if self._sampler is None:
            state.included += 1
            return state.rows
        method = self._method = self._current_method(self._sampler, source)
        if method.listens:
            self._subsets[generation] = np.sort(method.subset(generation))
        elif not self._subsets:
            self._draw_ahead(method, generation, self._sampler.refresh_interval)
        cases = self._cases[self._subsets.pop(generation)]
        state.included[cases] += 1
        state.excluded[self._filtered if len(self._filtered) else method.excluded] += 1
        return state.rows[cases]

    def tell(
        self,
        fitness: NDArray[np.float64],
        residuals_of: Callable[[Indices, Indices], NDArray[np.float64]],
    ) -> None:
        """Each member's loss on this generation's rows. Only `adaptive` has a use for them.

        Now and then it calls `residuals_of(members, rows)`, which gives (members, rows).
        """
        state, method = self._state, self._method
        if isinstance(method, Listener):
            method = method.learn(method.hear(state.progress.generation, fitness))
            if (request := method.request) is not None:
                method = method.measured(residuals_of(request.members, state.rows[request.cases]))
            self._method, state.sampler = method, method.snapshot()
            state.progress.n_excluded = len(method.excluded)

    def _current_method(self, sampler: SessionSettings, source: ErrorSource) -> Method:
        progress = self._state.progress
        blank = method_for(sampler, len(self._cases))
        if blank.listens:
            known = self._state.sampler
            return self._method or (blank.learn(known) if known else blank)
        if not blank.refreshes:
            return blank
        parents = None
        if progress.generation % sampler.refresh_interval == 0:
            schedule = Schedule(sampler, self._population_size)
            parents = np.array(schedule.parents(progress.generation))
        elif self._method:
            return self._method
        if parents is not None and blank.estimates_outliers:
            progress.n_excluded = source.count_outliers()
        errors = source.parent_errors(parents, self._state.rows[self._cases])
        method = blank.learn({"errors": errors, "n_outliers": np.array(progress.n_excluded)})
        progress.n_excluded = len(method.excluded) + len(self._filtered)
        return method

    def _draw_ahead(self, method: Method, generation: int, interval: int) -> None:
        """A traversal can't be shared out, so each thread draws another generation's subset."""

        def draw(_thread: int, ahead: int) -> None:
            cases = method.subset(generation + ahead)
            cases.sort()  # The rows are then read in the order of memory.
            self._subsets[generation + ahead] = cases

        self._workers.share(min(self._workers.size, interval - generation % interval), draw)


def _local_outliers(table: Table, rows: Indices) -> NDArray[np.bool_]:
    """The paper's LOF baseline: scikit-learn's defaults, on the raw features and the target."""
    from sklearn.neighbors import LocalOutlierFactor

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of duplicate rows, and of fewer rows than neighbours.
        labels = LocalOutlierFactor().fit_predict(np.column_stack([table.X[rows], table.y[rows]]))
    return np.asarray(labels == -1)
