"""One generation after another, for either engine: scoring, the model's choice and breeding."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.split import Dataset
from roids.engine.case_feed import CaseFeed
from roids.engine.checkpoint import Checkpoint
from roids.engine.crew import Crew
from roids.engine.population import Indices, Population, open_population
from roids.engine.settings import RunSettings
from roids.engine.trees import CONSTANT, Forest, forest_of, tree_of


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
        self._crew = Crew(settings.gp.threads)
        self._feed = CaseFeed(data.table, settings, state, self._crew)
        self._population = self._open(state.population)
        self._everyone = np.arange(settings.gp.population_size)
        self._sizes = self._population.sizes()
        if state.progress.generation == 0:
            self._adopt_constant_target()

    def step(self) -> GenerationRecord:
        """Score the population on this generation's cases, and breed the next."""
        progress = self._state.progress
        fitness = self._score(self._everyone, self._feed.next_rows(self._parent_errors))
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

    def _open(self, forest: Forest) -> Population:
        saved = self._state.saved(forest)
        return open_population(self._data.table, self._settings, saved, self._crew)

    def _parent_errors(self, parents: Indices | None, rows: Indices) -> NDArray[np.float64]:
        if parents is None:  # Resumed between two refreshes. An unbroken run would not count this.
            former = self._state.parents
            return self._open(former).squared_errors(np.arange(len(former.sizes)), rows)
        self._state.parents = self._population.forest(parents)
        self._count(parents, rows)
        return self._population.squared_errors(parents, rows)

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
