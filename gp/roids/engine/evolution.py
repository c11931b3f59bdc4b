"""One generation after another, for either engine: Algorithm 1, scoring and the model's choice."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.split import Dataset
from roids.engine.checkpoint import Checkpoint
from roids.engine.population import Indices, open_population
from roids.engine.settings import RunSettings
from roids.engine.trees import CONSTANT, forest_of, tree_of
from roids.sampling.pool import CasePool, refresh
from roids.sampling.schedule import Schedule
from roids.sampling.settings import SessionSettings


@dataclass(frozen=True)
class GenerationRecord:
    """`subset_mse` is the generation's lowest, and `validation_mse` its best candidate's."""

    generation: int
    subset_mse: float | None
    validation_mse: float | None
    mean_size: float


def finite_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


class Evolution:
    """Carries `state` forward in place."""

    def __init__(self, data: Dataset, settings: RunSettings, state: Checkpoint) -> None:
        self._data = data
        self._settings = settings
        self._state = state
        self._sampler = settings.sampler()
        self._population = open_population(data.table, settings, state.saved(state.population))
        self._everyone = np.arange(settings.gp.population_size)
        self._sizes = self._population.sizes()
        self._pool: CasePool | None = None
        if state.progress.generation == 0:
            self._adopt_constant_target()

    def step(self) -> GenerationRecord:
        """Score the population on this generation's cases, and breed the next."""
        progress = self._state.progress
        fitness = self._score(self._everyone, self._next_rows())
        record = GenerationRecord(
            generation=progress.generation,
            subset_mse=finite_or_none(fitness.min()),
            validation_mse=finite_or_none(self._validate(fitness)),
            mean_size=int(self._sizes.sum()) / len(self._sizes),
        )
        self._population.breed(fitness)
        self._sizes = self._population.sizes()
        progress.generation += 1
        return record

    def save_population(self) -> None:
        self._state.population = self._population.forest(self._everyone)
        self._state.random_state = self._population.random_state()

    def _next_rows(self) -> Indices:
        state = self._state
        if self._sampler is None:
            state.included += 1
            return self._data.train
        pool = self._pool = self._current_pool(self._sampler)
        cases = np.sort(pool.subset(state.progress.generation))
        state.included[cases] += 1
        state.excluded[pool.excluded] += 1
        return self._data.train[cases]

    def _current_pool(self, sampler: SessionSettings) -> CasePool:
        state, rows = self._state, self._data.train
        generation = state.progress.generation
        if sampler.method == "rds":
            return self._pool or refresh(None, sampler, len(rows))
        if generation % sampler.refresh_interval == 0:
            parents = np.array(Schedule(sampler, len(self._everyone)).parents(generation))
            state.parents = self._population.forest(parents)
            self._count(parents, rows)
            return refresh(self._population.squared_errors(parents, rows), sampler)
        if self._pool is None:  # Resumed between two refreshes.
            former = open_population(self._data.table, self._settings, state.saved(state.parents))
            return refresh(
                former.squared_errors(np.arange(len(state.parents.sizes)), rows), sampler
            )
        return self._pool

    def _validate(self, fitness: NDArray[np.float64]) -> float:
        """Keep the candidate with the lowest validation MSE so far. Gives this generation's."""
        if self._settings.gp.candidates == "all":
            candidates = self._everyone
        else:
            candidates = fitness.argmin(axis=0, keepdims=True)
        losses = self._score(candidates, self._data.validation)
        losses[fitness[candidates] == np.inf] = np.inf
        progress = self._state.progress
        to_beat = math.inf if progress.best_loss is None else progress.best_loss
        while losses[best := losses.argmin()] < to_beat:
            member = candidates[best : best + 1]
            # The subset may have missed the training row on which it overflows.
            if self._population.mean_squared_errors(member, self._data.train)[0] < np.inf:
                self._state.best = self._population.forest(member)
                progress.best_loss, progress.best_errors = float(losses[best]), None
                break
            losses[best] = np.inf
        return float(losses[best])

    def _adopt_constant_target(self) -> None:
        """The recipe's constants are -1, 0 and 1, so evolution would only come near any other."""
        y = self._data.table.y
        value = y[self._data.train[0]]
        if (y[self._data.train] == value).all() and (y[self._data.validation] == value).all():
            self._state.best = forest_of([tree_of([(CONSTANT, value)])])
            self._state.progress.best_loss = 0.0

    def _score(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        self._count(members, rows)
        return self._population.mean_squared_errors(members, rows)

    def _count(self, members: Indices, rows: Indices) -> None:
        self._state.progress.evaluations += len(members) * len(rows)
        self._state.progress.node_evaluations += int(self._sizes[members].sum()) * len(rows)
