"""The `paper` preset's search, on either engine: scoring, the model's choice and breeding."""

import math

import numpy as np
from numpy.typing import NDArray

from roids.data.split import Dataset
from roids.data.table import Indices
from roids.expression.operators import CONSTANT
from roids.expression.trees import Forest, forest_of, tree_of
from roids.search.checkpoint import Checkpoint, forest_arrays, forest_in
from roids.search.evolution.archive import Archive
from roids.search.evolution.case_feed import CaseFeed
from roids.search.evolution.guide import guided
from roids.search.evolution.selection import lexicase_winners
from roids.search.evolution.threads import WorkerPool
from roids.search.fitting.noise import decile_spread, sigma_of
from roids.search.history import GenerationRecord, finite_or_none
from roids.search.judging.judge import Candidate
from roids.search.paper.engines import open_population
from roids.search.paper.population import Population, SavedPopulation, squared
from roids.search.paper.settings import PaperSettings
from roids.streams import stream_for

_OWN = (
    "proposed_"  # Its own model and front are kept under this prefix, where the judge has others.
)


class PaperSearch:
    """Carries `state` forward in place."""

    def __init__(self, data: Dataset, settings: PaperSettings, state: Checkpoint) -> None:
        self._is_yes_no = bool(data.table.classes)
        self._data = data = guided(data)
        if f"{_OWN}best_ops" in state.search:
            state.best, state.front = (forest_in(state.search, _OWN + n) for n in ("best", "front"))
        self._settings = settings
        self._state = state
        self._workers = WorkerPool(settings.gp.threads)
        self._feed = CaseFeed(data.table, settings, state, self._workers)
        self._population = open_population(
            data.table, settings, SavedPopulation.of(state), self._workers
        )
        self._front = Archive(state.front.trees(), state.progress.front_losses)
        self._everyone = np.arange(settings.gp.population_size)
        self._sizes = self._population.sizes()
        if state.progress.generation == 0:
            self._adopt_constant_target()

    def step(self) -> GenerationRecord:
        """Score the population on this generation's cases, and breed the next."""
        progress = self._state.progress
        rows = self._feed.next_rows(self)
        fitness = self._score(self._everyone, rows)
        self._feed.tell(fitness, self._residuals)
        record = GenerationRecord(
            generation=progress.generation,
            subset_mse=finite_or_none(fitness.min()),
            validation_mse=finite_or_none(self._validate(fitness)),
            mean_size=int(self._sizes.sum()) / len(self._sizes),
        )
        self._population.breed(self._select(fitness, rows))
        self._sizes = self._population.sizes()
        progress.generation += 1
        return record

    def save(self, finished: bool) -> list[Candidate] | None:
        """For a yes/no target, its formulas only offer terms to a logistic regression."""
        state = self._state
        state.front, state.progress.front_losses = forest_of(self._front.trees), self._front.losses
        members = forest_of([]) if finished else self._population.forest(self._everyone)
        state.search = SavedPopulation(members, self._population.random_state()).arrays()
        state.parents = forest_of([]) if finished else state.parents
        if not self._is_yes_no:
            return None
        state.search |= forest_arrays(state.best, _OWN + "best")
        state.search |= forest_arrays(state.front, _OWN + "front")
        return [Candidate(tree, "sum") for tree in (*state.best.trees(), *state.front.trees())]

    def parent_errors(self, parents: Indices | None, rows: Indices) -> NDArray[np.float64]:
        if parents is None:  # Resumed between two refreshes. An unbroken run would not count this.
            former = self._state.parents
            return squared(self._open(former).residuals(np.arange(len(former.sizes)), rows))
        self._state.parents = self._population.forest(parents)
        return squared(self._residuals(parents, rows))

    def count_outliers(self) -> int:
        if not len(self._state.best.sizes):
            return 0
        rows = self._data.train
        errors = squared(self._open(self._state.best).residuals(np.arange(1), rows)[0])
        return count_with_margin(np.sqrt(errors), self._data.table.y[rows])

    def _select(self, fitness: NDArray[np.float64], rows: Indices) -> Indices:
        if self._settings.gp.selection == "tournament":
            return self._population.hold_tournaments(fitness)
        stream = stream_for("lexicase", self._settings.seed, self._state.progress.generation)
        errors = squared(self._population.residuals(self._everyone, rows))
        return lexicase_winners(errors, np.array([stream]))

    def _open(self, forest: Forest) -> Population:
        """Trees to evaluate, which draw nothing from their generator."""
        saved = SavedPopulation(forest, self._population.random_state())
        return open_population(self._data.table, self._settings, saved, self._workers)

    def _validate(self, fitness: NDArray[np.float64]) -> float:
        """Keep the candidate with the lowest validation MSE so far. Gives this generation's."""
        if self._settings.gp.candidates == "all":
            candidates = self._everyone
        else:
            candidates = fitness.argmin(axis=0, keepdims=True)
        losses = self._score(candidates, self._data.validation)
        losses[fitness[candidates] == np.inf] = np.inf
        self._extend_front(candidates[losses.argmin()], losses.min())
        progress = self._state.progress
        to_beat = math.inf if progress.best_loss is None else progress.best_loss
        while losses[best := losses.argmin()] < to_beat:
            member = candidates[best : best + 1]
            # The subset may have missed the training row on which it overflows.
            if self._population.mean_squared_errors(member, self._data.train)[0] < np.inf:
                self._state.best = self._population.forest(member)
                progress.best_loss = float(losses[best])
                break
            losses[best] = np.inf
        return float(losses[best])

    def _extend_front(self, member: int, loss: float) -> None:
        if self._front.admits(self._sizes[member], loss):
            self._front.add(next(self._population.forest(np.array([member])).trees()), loss)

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

    def _residuals(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        self._count(members, rows)
        return self._population.residuals(members, rows)

    def _count(self, members: Indices, rows: Indices) -> None:
        self._state.progress.evaluations += len(members) * len(rows)
        self._state.progress.node_evaluations += int(self._sizes[members].sum()) * len(rows)


def count_with_margin(errors: NDArray[np.float64], y: NDArray[np.float64]) -> int:
    """How many cases to exclude from a search by squared error.

    There one outlier let in costs far more than a few good cases left out, and a poor formula shows
    only some. So each clear error counts thrice, but never more cases than have a sizeable error.
    """
    errors, spread = np.nan_to_num(errors, nan=np.finfo(float).max), decile_spread(y)
    is_clear = errors > max(2.5 * sigma_of(errors), 0.75 * spread)
    return int(min(3 * is_clear.sum(), (errors > 0.1 * spread).sum()))
