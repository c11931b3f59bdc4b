"""The search for sums: evolving weighted sums of small terms, one generation at a time.

Each generation, everyone is scored on its cases, the *archive* takes those that no smaller genome
beats, and each place in the population gets a child, which takes the place if it is fitter.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from roids.compiled.splitmix import outputs
from roids.data.encoding import Floats
from roids.data.split import Dataset, some_rows
from roids.data.table import Indices
from roids.expression.operators import VARIABLE
from roids.expression.trees import Tree
from roids.search.checkpoint import Checkpoint
from roids.search.evolution.archive import unbeaten
from roids.search.evolution.case_feed import CaseFeed
from roids.search.evolution.selection import lexicase_winners, tournament_winners
from roids.search.evolution.threads import WorkerPool
from roids.search.fitting.noise import robust_sigma, sigma_of
from roids.search.fitting.observations import Observations
from roids.search.history import GenerationRecord, finite_or_none
from roids.search.sums import constants
from roids.search.sums.cases import Cases, cases_of, in_order, units_of
from roids.search.sums.fitter import Fitter, Scores
from roids.search.sums.genome import GENE, Genes
from roids.search.sums.offspring import Recipe
from roids.search.sums.proposals import grammar_of
from roids.search.sums.settings import SumSettings
from roids.search.sums.writing import written
from roids.streams import stream_for

_NODES_A_LINEAR_TERM = 4


class SumSearch:
    def __init__(self, data: Dataset, settings: SumSettings, state: Checkpoint) -> None:
        self._data, self._settings, self._state = data, settings, state
        gp, workers = settings.gp, WorkerPool(settings.gp.threads)
        self._feed = CaseFeed(data.table, settings, state, workers)
        self._fitter = Fitter(gp.max_size, workers, state.progress)
        self._grammar = grammar_of(data.table.X.shape[1], gp.term_operations, gp.crossover_rate)
        self._units = units_of(data.table, self._some(data.train, constants.MOST_ROWS_REFITTED))
        self._validation = self.cases(self._some(data.validation, constants.MOST_ROWS_WATCHED))
        self._all_cases = self.cases(data.train) if settings.sampling.method == "none" else None
        if not state.search:
            self._start()
        self._kept = state.search

    def step(self) -> GenerationRecord:
        kept, progress = self._kept, self._state.progress
        rows = self._feed.next_rows(self)
        cases = self._all_cases or self.cases(rows)
        recipe = self._recipe(cases)
        population = kept["population"]

        # The archive takes no child yet: one tuned on these very cases would look too good.
        everyone = np.concatenate([population, kept["archive"]])
        scores = self._fitter.score(everyone, cases, recipe.loss_width)
        kept["archive"] = everyone[unbeaten(scores["size"], scores["loss"])]
        scores = scores[: len(population)]
        fitness = _fitness(scores, recipe)

        random = np.array([stream_for("robust", self._settings.seed, progress.generation)])
        parents, mates = self._select(fitness, cases, random)
        streams = outputs(
            stream_for("children", self._settings.seed, progress.generation),
            np.arange(len(population)),
        )
        # The first places breed among themselves, under a lower limit. Otherwise all would grow to
        # the full size, and no short formula would be refined.
        n_short, short = self._short_places()
        parents[:n_short] = self._select(fitness[:n_short], cases, random)[0] if n_short else []
        broods = [
            self._fitter.breed(
                population[parents[part]], population[mates[part]], streams[part], own, cases
            )
            for part, own in (
                (slice(n_short), recipe._replace(max_size=short)),
                (slice(n_short, None), recipe),
            )
            if len(streams[part])
        ]
        children, born = (np.concatenate(parts) for parts in zip(*broods, strict=True))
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

    def finalists(self, is_counted: bool) -> list[tuple[Tree, Tree]]:
        """By size: each fitted to the training rows, and then to the validation rows too."""
        data, fitter = self._data, self._fitter
        # What is done only to show the best so far must not change the counts at the end.
        fitter.progress = self._state.progress if is_counted else replace(self._state.progress)
        train, validation = (
            self._some(rows, constants.MOST_ROWS_REFITTED) for rows in (data.train, data.validation)
        )
        genomes = np.concatenate([self._kept["archive"], self._kept["leader"][None]])
        width = constants.loss_width(len(train)) * self.sigma
        fitter.score(genomes, self.cases(train), width, constants.TUNING_STEPS)
        firsts = [written(genome, self._units) for genome in genomes]
        both = self.cases(np.concatenate([train, validation]))
        fitter.score(genomes, both, constants.REFIT_WIDENING * width, constants.REFIT_STEPS)
        fitter.progress = self._state.progress
        return list(zip(firsts, (written(genome, self._units) for genome in genomes), strict=True))

    def parent_errors(self, parents: Indices | None, rows: Indices) -> Floats:
        if parents is None:  # Resumed between two refreshes. An unbroken run would not count this.
            self._fitter.progress = replace(self._state.progress)
        else:
            self._kept["parents"] = self._kept["population"][parents]
        errors = self._squared_errors(self._kept["parents"], self.cases(rows))
        self._fitter.progress = self._state.progress
        return errors

    def count_outliers(self) -> int:
        seen = Observations(self._data, self._data.train, self._settings.gp.noise)
        values = self.predictions(self.cases(seen.rows))
        with np.errstate(all="ignore"):
            return int(np.count_nonzero(~seen.likeliest(values, 0).sound(values, 0)))

    def predictions(self, cases: Cases) -> Floats:
        """The leader's. They are not counted as work, since a new slice asks for them again."""
        self._fitter.progress = replace(self._state.progress)
        residuals = self._fitter.residuals(self._kept["leader"], cases)
        self._fitter.progress = self._state.progress
        with np.errstate(all="ignore"):
            scaled = in_order(cases.targets, cases) - residuals
            return self._units.centre + self._units.spread * scaled

    @property
    def sigma(self) -> float:
        """The spread of the leader's residuals, in units of the target's."""
        return float(self._kept["sigma"][0])

    def _start(self) -> None:
        """All begin as constants, except one that is linear in as many features as fit."""
        gp = self._settings.gp
        population = np.zeros((gp.population_size, gp.max_size), GENE)
        population["length"][:, 0] = 1
        cases = self.cases(self._some(self._data.train, constants.MOST_ROWS_WATCHED))
        room = min((gp.max_size - 1) // _NODES_A_LINEAR_TERM, cases.n_cases // 2)
        columns = np.sort(_by_correlation(cases)[:room])
        linear = population[-1, : 1 + len(columns)]
        linear[1:] = [(0.0, 0.0, column, 1, VARIABLE, True, False, 0) for column in columns]
        linear["length"][0] = len(linear)
        self._fitter.score(
            population[-1:], cases, constants.loss_width(cases.n_cases), constants.REFIT_STEPS
        )
        self._state.search = {
            "population": population,
            "archive": population[:0],
            "leader": population[-1].copy(),
            "sigma": np.ones(1),
        }

    def _short_places(self) -> tuple[int, int]:
        """How many there are, and their limit."""
        gp = self._settings.gp
        n_short = int(constants.SHORT_SHARE * gp.population_size)
        return n_short * (gp.max_size > constants.SHORT_SIZE), constants.SHORT_SIZE

    def _recipe(self, cases: Cases) -> Recipe:
        return Recipe(
            self._grammar,
            self._settings.gp.max_size,
            self._settings.gp.nesting_limit,
            constants.PROPOSALS,
            constants.TUNING_STEPS,
            node_cost=constants.node_cost(cases.n_cases, constants.SEARCH_NODE_COST)
            * self.sigma**2
            / cases.n_cases,
            loss_width=constants.loss_width(cases.n_cases) * self.sigma,
        )

    def _select(self, fitness: Floats, cases: Cases, random: NDArray[np.uint64]) -> list[Indices]:
        gp = self._settings.gp
        if gp.selection == "tournament":
            return [tournament_winners(fitness, gp.tournament_size, random) for _ in range(2)]
        errors = self._squared_errors(self._kept["population"][: len(fitness)], cases)
        return [lexicase_winners(errors, random) for _ in range(2)]

    def _watch(self, cases: Cases) -> list[float | None]:
        """Renew σ from the leader's residuals, and give its MSE on `cases` and on validation."""
        both = [self._fitter.residuals(self._kept["leader"], c) for c in (cases, self._validation)]
        # Overfitting shrinks the first, which would invite more of it. The second stops that.
        own, other = (in_order(c.weights, c) for c in (cases, self._validation))
        unseen = sigma_of(np.abs(np.nan_to_num(both[1] * other, nan=np.inf)))
        sigma = max(robust_sigma(both[0] * own), unseen, constants.LEAST_SIGMA)
        self._kept["sigma"][0] = min(sigma, 1.0)
        with np.errstate(over="ignore"):
            return [
                finite_or_none(float(np.mean((each * self._units.spread) ** 2))) for each in both
            ]

    def _residuals(self, members: Indices, rows: Indices) -> Floats:
        genomes, cases = self._kept["population"][members], self.cases(rows)
        return np.array([self._fitter.residuals(genome, cases) for genome in genomes])

    def _squared_errors(self, genomes: Genes, cases: Cases) -> Floats:
        with np.errstate(over="ignore"):
            return np.square([self._fitter.residuals(genome, cases) for genome in genomes])

    def cases(self, rows: Indices) -> Cases:
        return cases_of(self._data.table, self._units, rows)

    def _some(self, rows: Indices, most: int) -> Indices:
        return some_rows(rows, most, self._settings.seed)


def _fitness(scores: Scores, recipe: Recipe) -> Floats:
    return np.asarray(scores["loss"] + recipe.node_cost * scores["size"], np.float64)


def _by_correlation(cases: Cases) -> Indices:
    """The columns, from the one that goes most with the target. Each has a spread of 1, or 0."""
    columns = cases.columns - cases.columns.mean(axis=(0, 2), keepdims=True)
    together = (columns * np.clip(cases.targets, -3, 3)[:, None]).sum(axis=(0, 2))
    return np.argsort(-np.abs(together), kind="stable")
