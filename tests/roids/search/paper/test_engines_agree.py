"""The engines draw different random numbers, so they are compared by distribution."""

import numpy as np
import pytest
from scipy import stats

from roids.expression import operators
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.engines import open_population
from tests.roids.search.runs import finish, height, prepare

ENGINES = ("native", "deap")


def bred(engine, generations, **gp):
    data, settings = prepare(engine=engine, population_size=6000, **gp)
    population = open_population(data.table, settings, None, WorkerPool(1))
    for _ in range(generations):
        population.breed(population.hold_tournaments(np.random.default_rng(0).random(6000)))
    return population.forest(np.arange(6000))


@pytest.mark.parametrize(
    ("generations", "gp"),
    [
        (0, {}),
        (1, {"crossover_rate": 1.0, "mutation_rate": 0.0}),
        (2, {"crossover_rate": 0.0, "mutation_rate": 1.0}),
        (3, {"mutation_rate": 0.5, "max_depth": 4, "max_size": 12}),
    ],
)
def test_the_operators_give_the_trees_that_deaps_give(generations, gp):
    ours, deaps = (bred(engine, generations, tournament_size=1, **gp) for engine in ENGINES)
    assert stats.ks_2samp(ours.sizes, deaps.sizes).statistic < 0.04
    heights = ([height(tree) for tree in forest.trees()] for forest in (ours, deaps))
    assert stats.ks_2samp(*heights).statistic < 0.04
    shares = (np.bincount(forest.ops) / len(forest.ops) for forest in (ours, deaps))
    np.testing.assert_allclose(*shares, atol=0.015)
    assert set(ours.values[ours.ops == operators.CONSTANT]) == {-1, 0, 1}
    assert set(ours.values[ours.ops == operators.VARIABLE]) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_tournament_of_seven_is_drawn_with_replacement(engine):
    data, settings = prepare(engine=engine, population_size=6000, crossover_rate=0, mutation_rate=0)
    population = open_population(data.table, settings, None, WorkerPool(1))
    is_leaf = population.sizes() == 1
    population.breed(population.hold_tournaments(np.where(is_leaf, np.inf, 0.0)))
    assert (population.sizes() == 1).mean() == pytest.approx(is_leaf.mean() ** 7, abs=0.006)
    is_large = population.sizes() > 14
    population.breed(population.hold_tournaments(np.where(is_large, 0.0, 1.0)))
    expected = 1 - (1 - is_large.mean()) ** 7
    assert (population.sizes() > 14).mean() == pytest.approx(expected, abs=0.02)


def test_test_errors_and_tree_sizes_are_alike_over_seeds():
    ours, deaps = (
        [
            finish("friedman1", seed, engine, population_size=60, generations=15)
            for seed in range(40)
        ]
        for engine in ENGINES
    )
    for measure in (lambda run: run.result.test_mse, lambda run: run.history[-1].mean_size):
        first, second = ([measure(run) for run in runs] for runs in (ours, deaps))
        assert stats.mannwhitneyu(first, second).pvalue > 0.01
        assert 2 / 3 < np.median(first) / np.median(second) < 3 / 2
