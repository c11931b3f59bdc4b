"""The `robust` preset's search, one generation at a time.

Each generation, everyone is scored on its cases, the *archive* takes those that no smaller genome
beats, and each place in the population gets a child, which takes the place if it is fitter.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from roids.compiled.splitmix import outputs
from roids.data.split import Dataset, frozen_generator
from roids.data.table import Indices
from roids.expression.operators import VARIABLE
from roids.search.archive import unbeaten
from roids.search.case_feed import CaseFeed
from roids.search.checkpoint import Checkpoint
from roids.search.crew import Crew
from roids.search.history import GenerationRecord, finite_or_none
from roids.search.robust import constants
from roids.search.robust.cases import Cases, Floats, cases_of, robust_sigma, units_of
from roids.search.robust.choice import choose
from roids.search.robust.fitter import Fitter, Scores
from roids.search.robust.genome import GENE, Genes
from roids.search.robust.offspring import Recipe
from roids.search.robust.proposals import grammar_of
from roids.search.robust.settings import RobustSettings
from roids.search.selection import lexicase_winners, tournament_winners
from roids.search.suspects import count_suspects, sigma_of
from roids.streams import stream_for

_NODES_A_LINEAR_TERM = 4


class RobustSearch:
    def __init__(self, data: Dataset, settings: RobustSettings, state: Checkpoint) -> None:
        self._data, self._settings, self._state = data, settings, state
        gp, crew = settings.gp, Crew(settings.gp.threads)
        self._feed = CaseFeed(data.table, settings, state, crew)
        self._fitter = Fitter(gp.max_size, crew, state.progress)
        self._grammar = grammar_of(data.table.X.shape[1], gp.operations, gp.crossover_rate)
        self._units = units_of(data.table, self._some(data.train, constants.MOST_ROWS_REFITTED))
        self._validation = self._cases(self._some(data.validation, constants.MOST_ROWS_WATCHED))
        self._all_cases = self._cases(data.train) if settings.sampling.method == "none" else None
        if not state.search:
            self._start()
        self._kept = state.search

    def step(self) -> GenerationRecord:
        kept, progress = self._kept, self._state.progress
        rows = self._feed.next_rows(self)
        cases = self._all_cases or self._cases(rows)
        recipe = self._recipe(cases)
        population = kept["population"]

        # The archive takes no child yet: one tuned on these very cases would look too good.
        everyone = np.concatenate([population, kept["archive"]])
        scores = self._fitter.score(everyone, cases, recipe.loss_width)
        kept["archive"] = everyone[unbeaten(scores["size"], scores["loss"])]
        scores = scores[: len(population)]
        fitness = _fitness(scores, recipe)

        stream = stream_for("robust", self._settings.seed, progress.generation)
        parents, mates = self._select(fitness, cases, np.array([stream]))
        streams = outputs(
            stream_for("children", self._settings.seed, progress.generation),
            np.arange(len(population)),
        )
        children, born = self._fitter.breed(
            population[parents], population[mates], streams, recipe, cases
        )
        is_fitter = _fitness(born, recipe) < fitness
        population[is_fitter], scores[is_fitter] = children[is_fitter], born[is_fitter]

        kept["leader"] = population[_fitness(scores, recipe).argmin()].copy()
        self._feed.tell(_fitness(scores, recipe), self._residuals)
        subset_mse, validation_mse = self._watch(cases)
        record = GenerationRecord(
            progress.generation, subset_mse, validation_mse, float(scores["size"].mean())
        )
        progress.generation += 1
        return record

    def save(self, finished: bool) -> None:
        state, data = self._state, self._data
        # What is done only to show the best so far must not change the counts at the end.
        self._fitter.progress = state.progress if finished else replace(state.progress)
        train, validation = (
            self._some(rows, constants.MOST_ROWS_REFITTED) for rows in (data.train, data.validation)
        )
        candidates = np.concatenate(
            [self._kept[name] for name in ("archive", "linear")] + [self._kept["leader"][None]]
        )
        state.best, state.front = choose(
            candidates,
            replace(data, train=train, validation=validation),
            self._units,
            self._sigma,
            self._fitter,
        )
        if finished:
            state.search = {}

    def parent_errors(self, parents: Indices | None, rows: Indices) -> Floats:
        if parents is None:  # Resumed between two refreshes. An unbroken run would not count this.
            self._fitter.progress = replace(self._state.progress)
        else:
            self._kept["parents"] = self._kept["population"][parents]
        errors = self._squared_errors(self._kept["parents"], self._cases(rows))
        self._fitter.progress = self._state.progress
        return errors

    def count_outliers(self) -> int:
        cases = self._cases(self._data.train)
        misses = np.abs(self._fitter.residuals(self._kept["leader"], cases)) * self._units.spread
        return count_suspects(misses, self._data.table.y[self._data.train])

    @property
    def _sigma(self) -> float:
        return float(self._kept["sigma"][0])

    def _start(self) -> None:
        """All begin as constants, except one that is linear in as many features as fit."""
        gp = self._settings.gp
        population = np.zeros((gp.population_size, gp.max_size), GENE)
        population["length"][:, 0] = 1
        cases = self._cases(self._some(self._data.train, constants.MOST_ROWS_WATCHED))
        room = min((gp.max_size - 1) // _NODES_A_LINEAR_TERM, cases.n_cases // 2)
        columns = np.sort(_by_correlation(cases)[:room])
        linear = population[0, : 1 + len(columns)]
        linear[1:] = [(0.0, 0.0, column, 1, VARIABLE, True, False, 0) for column in columns]
        linear["length"][0] = len(linear)
        self._fitter.score(
            population[:1], cases, constants.loss_width(cases.n_cases), constants.REFIT_STEPS
        )
        self._state.search = {
            "population": population,
            "archive": population[:0],
            "leader": population[0].copy(),
            "linear": population[:1].copy(),
            "sigma": np.ones(1),
        }

    def _recipe(self, cases: Cases) -> Recipe:
        return Recipe(
            self._grammar,
            self._settings.gp.max_size,
            constants.PROPOSALS,
            constants.TUNING_STEPS,
            node_cost=constants.node_cost(cases.n_cases, constants.SEARCH_NODE_COST)
            * self._sigma**2
            / cases.n_cases,
            loss_width=constants.loss_width(cases.n_cases) * self._sigma,
        )

    def _select(self, fitness: Floats, cases: Cases, random: NDArray[np.uint64]) -> list[Indices]:
        gp = self._settings.gp
        if gp.selection == "tournament":
            return [tournament_winners(fitness, gp.tournament_size, random) for _ in range(2)]
        errors = self._squared_errors(self._kept["population"], cases)
        return [lexicase_winners(errors, random) for _ in range(2)]

    def _watch(self, cases: Cases) -> list[float | None]:
        """Renew σ from the leader's residuals, and give its MSE on `cases` and on validation."""
        both = [self._fitter.residuals(self._kept["leader"], c) for c in (cases, self._validation)]
        # Overfitting shrinks the first, which would invite more of it. The second stops that.
        unseen = sigma_of(np.abs(np.nan_to_num(both[1], nan=np.inf)))
        sigma = max(robust_sigma(both[0]), unseen, constants.LEAST_SIGMA)
        self._kept["sigma"][0] = min(sigma, 1.0)
        with np.errstate(over="ignore"):
            return [
                finite_or_none(float(np.mean((each * self._units.spread) ** 2))) for each in both
            ]

    def _residuals(self, members: Indices, rows: Indices) -> Floats:
        genomes, cases = self._kept["population"][members], self._cases(rows)
        return np.array([self._fitter.residuals(genome, cases) for genome in genomes])

    def _squared_errors(self, genomes: Genes, cases: Cases) -> Floats:
        with np.errstate(over="ignore"):
            return np.square([self._fitter.residuals(genome, cases) for genome in genomes])

    def _cases(self, rows: Indices) -> Cases:
        return cases_of(self._data.table, self._units, rows)

    def _some(self, rows: Indices, most: int) -> Indices:
        if len(rows) <= most:
            return rows
        return np.sort(frozen_generator("some rows", self._settings.seed).permutation(rows)[:most])


def _fitness(scores: Scores, recipe: Recipe) -> Floats:
    return np.asarray(scores["loss"] + recipe.node_cost * scores["size"], np.float64)


def _by_correlation(cases: Cases) -> Indices:
    """The columns, from the one that goes most with the target. Each has a spread of 1, or 0."""
    columns = cases.columns - cases.columns.mean(axis=(0, 2), keepdims=True)
    together = (columns * np.clip(cases.targets, -3, 3)[:, None]).sum(axis=(0, 2))
    return np.argsort(-np.abs(together), kind="stable")
