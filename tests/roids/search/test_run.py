import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import LocalOutlierFactor

import roids
from roids.data.problems.catalog import problem_table
from roids.data.split import split
from roids.data.table import Table
from roids.expression.model import Model
from roids.search.checkpoint import Checkpoint, case_counts, forest_in
from roids.search.paper.search import PaperSearch
from roids.search.presets import resolve_settings
from roids.search.run import advance
from tests.roids.search.runs import evaluate_formula, finish, height, prepare

SMALL = {"population_size": 40, "generations": 25}
both_engines = pytest.mark.parametrize("engine", ["native", "deap"])


def outcome(run):
    return replace(run.result, seconds=0), [a.tolist() for a in case_counts(run.checkpoint)[1:]]


@both_engines
@pytest.mark.parametrize("method", ["roids", "rds", "none", "lof_ids", "adaptive"])
def test_a_run_cut_after_every_generation_equals_an_unbroken_one(engine, method):
    data, settings = prepare(engine=engine, sampling={"method": method}, **SMALL)
    unbroken = advance(data, settings, None)
    piece = advance(data, settings, None, 0)
    history = list(piece.history)
    while not piece.finished:
        piece = advance(data, settings, piece.checkpoint, 0)
        assert len(piece.history) == 1
        history += piece.history
    assert history == unbroken.history
    assert [record.generation for record in history] == list(range(25))
    assert outcome(piece) == outcome(unbroken)


@both_engines
def test_runs_side_by_side_neither_use_nor_move_the_global_generators(engine):
    alone = [outcome(finish(seed=seed, engine=engine, **SMALL)) for seed in (1, 2)]
    assert alone[0] != alone[1]
    random.seed(5)
    before = random.getstate()
    with ThreadPoolExecutor(2) as threads:
        together = threads.map(lambda seed: finish(seed=seed, engine=engine, **SMALL), (1, "2"))
    assert [outcome(run) for run in together] == alone
    assert random.getstate() == before


def test_the_result_is_the_same_at_any_thread_count():
    X = np.random.default_rng(0).random((9000, 3))
    table = Table.from_arrays(X, X[:, 0] * np.sin(3 * X[:, 1]))
    runs = [
        finish(table, sampling={"rate": 0.5}, threads=threads, **SMALL) for threads in (1, 2, 5)
    ]
    assert runs[0].history == runs[1].history == runs[2].history
    assert outcome(runs[0]) == outcome(runs[1]) == outcome(runs[2])


@both_engines
@pytest.mark.parametrize("limit", [{"max_depth": 3}, {"max_size": 6}, {"max_size": 1}])
@pytest.mark.parametrize("rates", [(1.0, 0.0), (0.0, 1.0)])
def test_the_limits_hold_after_crossover_and_after_mutation(engine, limit, rates):
    data, settings = prepare(
        engine=engine, crossover_rate=rates[0], mutation_rate=rates[1], **limit
    )
    checkpoint = None
    for _ in range(4):
        checkpoint = advance(data, settings, checkpoint, 0).checkpoint
        forest = forest_in(Checkpoint.from_bytes(checkpoint).search, "population")
        assert forest.sizes.max() <= settings.gp.max_size
        assert max(map(height, forest.trees())) <= settings.gp.max_depth


@both_engines
def test_everyone_is_scored_again_on_each_new_subset(engine):
    data, settings = prepare(engine=engine, crossover_rate=0, mutation_rate=0, **SMALL)
    before = advance(data, settings, None, 0)
    for _ in range(12):
        after = advance(data, settings, before.checkpoint, 0)
        used = case_counts(after.checkpoint).included > case_counts(before.checkpoint).included
        X, y = data.table.X[data.train[used]], data.table.y[data.train[used]]
        members = forest_in(Checkpoint.from_bytes(before.checkpoint).search, "population").trees()
        names = data.table.feature_names
        best = min(np.mean((Model(tree, names).predict(X) - y) ** 2) for tree in members)
        assert after.history[0].subset_mse == pytest.approx(best)
        before = after


@pytest.mark.parametrize("candidates", ["generation_best", "all"])
def test_the_model_is_the_best_on_validation_however_early_it_came(candidates):
    run = finish("friedman1-outliers", 3, generations=200, candidates=candidates)
    losses = [record.validation_mse for record in run.history]
    assert min(losses) < losses[-1]
    assert run.result.validation_mse == pytest.approx(min(losses))


@both_engines
def test_reported_errors_are_those_of_the_formula(engine):
    data, settings = prepare(engine=engine, **SMALL)
    result = advance(data, settings, None).result
    errors = (evaluate_formula(result.formula, data.table.X) - data.table.y) ** 2
    assert result.train_mse == pytest.approx(errors[data.train].mean(), rel=1e-12)
    assert result.validation_mse == pytest.approx(errors[data.validation].mean(), rel=1e-12)
    assert result.test_mse == pytest.approx(errors[100:].mean(), rel=1e-12)


@both_engines
def test_evaluations_count_subsets_refreshes_and_validation(engine):
    result = finish(engine=engine, max_size=1, **SMALL).result
    # 85 cases, so 8 a subset; 2 parents at generations 0, 10 and 20; 15 validation rows.
    assert result.evaluations == result.node_evaluations == 25 * 40 * 8 + 3 * 2 * 85 + 25 * 15


@both_engines
def test_a_candidate_that_overflows_on_a_row_outside_its_subset_is_never_the_model(engine):
    X = np.linspace(1, 2, 60)[:, None]
    y = X[:, 0] ** 2
    data, settings = prepare(
        Table.from_arrays(X, y), engine=engine, sampling={"method": "rds"}, generations=30
    )
    data.table.X[data.train[0]] = 1e200
    run = advance(data, settings, None)
    assert min(record.subset_mse for record in run.history) == 0  # x0*x0 was found.
    assert run.result.train_mse is not None


def test_a_run_whose_every_candidate_overflows_fails_with_the_reason():
    table = Table.from_arrays(np.full((20, 200), 1e200), np.arange(20))
    with pytest.raises(roids.RoidsError, match="overflowed"):
        finish(table, max_size=1, population_size=2, generations=1)


@both_engines
def test_a_constant_target_gives_a_constant_model(engine):
    table = Table.from_arrays(np.random.default_rng(0).random((30, 2)), np.full(30, -0.1 / 3))
    result = finish(table, engine=engine, **SMALL).result
    assert (result.formula, result.test_mse) == (repr(-0.1 / 3), 0)


def test_lof_ids_never_uses_the_rows_that_lof_flags():
    data, settings = prepare("friedman1-outliers", sampling={"method": "lof_ids"}, **SMALL)
    rows = np.column_stack([data.table.X, data.table.y])[data.train]
    flagged = LocalOutlierFactor().fit_predict(rows) == -1
    counts = case_counts(advance(data, settings, None).checkpoint)
    assert flagged.any()
    assert counts.excluded.tolist() == (25 * flagged).tolist()
    assert counts.included[flagged].sum() == 0
    assert counts.included.sum() == 25 * ((~flagged).sum() // 10)


def test_a_constant_column_is_no_obstacle():
    X = np.column_stack([np.full(40, 7.0), np.linspace(-1, 1, 40)])
    assert finish(Table.from_arrays(X, X[:, 1] ** 2), generations=30).result.test_mse < 1e-20


def test_max_seconds_ends_a_run_with_its_best_model():
    run = finish(max_seconds=1e-9)
    assert (run.finished, run.generation) == (True, 1)
    assert run.result.test_mse > 0


def test_memory_stays_flat_over_5000_generations():
    data, settings = prepare(population_size=50, generations=5000, max_size=60)
    evolution = PaperSearch(data, settings, Checkpoint.initial(data.train))
    evolution.step()
    peaks = []
    tracemalloc.start()
    for generations in (500, 4500):
        for _ in range(generations):
            evolution.step()
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_roids_includes_outliers_at_most_half_as_often_as_ids_and_predicts_better():
    inclusions, test_errors = {"roids": 0, "ids": 0}, {"roids": [], "ids": []}
    for seed in range(20):
        clean = problem_table("nguyen6-even", seed)
        corrupted = problem_table("nguyen6-even-outliers", seed).y != clean.y
        for method in inclusions:
            run = finish("nguyen6-even-outliers", seed, sampling={"method": method})
            counts = case_counts(run.checkpoint)
            assert counts.generations == 100
            inclusions[method] += counts.included[corrupted[counts.rows]].sum()
            test_errors[method].append(run.result.test_mse)
    assert inclusions["roids"] <= inclusions["ids"] / 2
    assert np.median(test_errors["roids"]) < np.median(test_errors["ids"])


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"population_size": 1}, "gp.population_size"),
        ({"populationsize": 9}, "gp.populationsize: there is no such setting"),
        ({"sampling": {"rate": 0.5, "size": 3}}, "only one"),
        ({"sampling": {"size": 84}}, "only 81 of 85"),
        ({"engine": "operon"}, "engine"),
    ],
)
def test_a_bad_setting_is_named(overrides, cause):
    with pytest.raises(roids.InvalidInputError, match=cause):
        prepare(**overrides)


@pytest.mark.parametrize("preset", ["paper", "robust"])
def test_an_adaptive_run_keeps_outliers_out_however_it_is_cut(preset):
    data = split(problem_table("friedman1-outliers", 2), 2)
    gp = {"population_size": 100, "generations": 30}
    settings = resolve_settings(data, preset=preset, seed=2, sampling={"method": "adaptive"}, gp=gp)
    whole, piece = advance(data, settings, None), advance(data, settings, None, 0)
    while not piece.finished:
        piece = advance(data, settings, piece.checkpoint, 0)
    assert outcome(piece) == outcome(whole)
    counts = case_counts(whole.checkpoint)
    noise = np.abs(data.table.y - problem_table("friedman1", 2).y)[counts.rows]
    assert counts.excluded[noise > 0].max() > 15
    assert counts.included[noise > 0].mean() < counts.included.mean() / 2
    assert counts.excluded[noise == 0].max() < 5
