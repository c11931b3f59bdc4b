"""Algorithm 1 inside a run: which training rows each generation is scored on."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from roids.data.table import Indices, Table
from roids.sampling.fitness import Results
from roids.sampling.samplers import sampler_for
from roids.sampling.samplers.method import Draw, Method
from roids.sampling.samplers.roids import RobustInformedSampling
from roids.sampling.samplers.schedule import Schedule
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
        self._settings = settings.sampler()
        self._population_size = settings.gp.population_size
        self._sampler: Method | None = None
        self._subsets: dict[int, Indices] = {}
        # The cases that the sampler gets to see, and those that are kept from it for good.
        is_filtered = np.zeros(len(state.rows), np.bool_)
        if settings.sampling.method == "lof_ids":
            is_resumed = state.progress.generation > 0
            is_filtered = state.excluded > 0 if is_resumed else _local_outliers(table, state.rows)
        self._cases, self._filtered = np.flatnonzero(~is_filtered), np.flatnonzero(is_filtered)

    def next_rows(self, source: ErrorSource) -> Indices:
        state, generation = self._state, self._state.progress.generation
        if self._settings is None:
            state.included += 1
            return state.rows
        sampler = self._sampler = self._refreshed(self._settings, source)
        if not self._subsets:
            interval = 1 if sampler.learns else self._settings.refresh_interval
            self._draw_ahead(sampler, generation, interval)
        self._latest = self._subsets.pop(generation)
        cases = self._cases[np.sort(self._latest)]  # The rows are then read in the order of memory.
        state.included[cases] += 1
        state.excluded[self._filtered if len(self._filtered) else sampler.excluded] += 1
        return state.rows[cases]

    def tell(
        self,
        fitness: NDArray[np.float64],
        residuals_of: Callable[[Indices, Indices], NDArray[np.float64]],
    ) -> None:
        """Each member's loss on this generation's rows. `residuals_of(members, rows)` measures."""
        state, sampler = self._state, self._sampler
        if sampler is None or not sampler.learns:
            return
        cases = self._latest
        results = Results(fitness, Draw(cases).weights, sampler.n_cases, sampler.settings)
        sampler = sampler.restored(sampler.lesson(state.progress.generation, cases, results))
        if request := sampler.request:
            errors = residuals_of(request.members, state.rows[request.cases])
            sampler = sampler.restored(sampler.measurement(request.cases, errors))
        self._sampler, state.sampler = sampler, sampler.snapshot()
        state.progress.n_excluded = len(sampler.excluded)

    def _refreshed(self, settings: SessionSettings, source: ErrorSource) -> Method:
        """A checkpoint has the parents of the latest refresh, in place of their errors."""
        progress, n_cases = self._state.progress, len(self._cases)
        is_due = progress.generation % settings.refresh_interval == 0
        if self._sampler and not (is_due and self._sampler.refreshes):
            return self._sampler
        sampler, parents = sampler_for(settings, n_cases), None
        if not sampler.refreshes:
            return sampler.restored(self._state.sampler) if self._state.sampler else sampler
        if is_due:
            parents = Schedule(settings).parents(progress.generation, self._population_size)
        if isinstance(sampler, RobustInformedSampling) and settings.outlier_rate == "auto":
            count = source.count_outliers() if is_due else progress.n_excluded
            sampler = replace(sampler, counted=count)
        errors = source.parent_errors(parents, self._state.rows[self._cases])
        sampler = sampler.measured(np.arange(n_cases), errors)
        progress.n_excluded = len(sampler.excluded) + len(self._filtered)
        return sampler

    def _draw_ahead(self, sampler: Method, generation: int, interval: int) -> None:
        """A traversal can't be shared out, so each thread draws another generation's subset."""

        def draw(_thread: int, ahead: int) -> None:
            self._subsets[generation + ahead] = sampler.ask(generation + ahead)

        self._workers.share(min(self._workers.size, interval - generation % interval), draw)


def _local_outliers(table: Table, rows: Indices) -> NDArray[np.bool_]:
    """The paper's LOF baseline: scikit-learn's defaults, on the raw features and the target."""
    from sklearn.neighbors import LocalOutlierFactor

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of duplicate rows, and of fewer rows than neighbours.
        labels = LocalOutlierFactor().fit_predict(np.column_stack([table.X[rows], table.y[rows]]))
    return np.asarray(labels == -1)
