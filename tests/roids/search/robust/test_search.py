import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV

import roids
from roids.data.problems.catalog import problem_table
from roids.data.table import Table
from roids.search.checkpoint import case_counts
from roids.search.results import front_models, measure
from roids.search.run import advance
from tests.roids.search import runs

SMALL = {"population_size": 10, "generations": 13}


def prepare(*args, **kwargs):
    return runs.prepare(*args, preset="robust", **kwargs)


def finish(*args, **kwargs):
    return advance(*prepare(*args, **kwargs), None)


def table_of(n_rows, target, n_features=3, noise=0.0):
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 3, (n_rows, n_features))
    return Table.from_arrays(X, target(*X.T) + noise * rng.normal(size=n_rows))


@pytest.mark.parametrize(
    ("sampling", "gp"),
    [
        (None, {}),
        ({"method": "rds"}, {"selection": "lexicase"}),
        ({"outlier_rate": "auto", "refresh_interval": 4}, {}),
        ({"rate": 0.05}, {}),
    ],
)
def test_neither_cuts_nor_threads_change_a_run(sampling, gp):
    unbroken = finish("friedman1-outliers", sampling=sampling, **SMALL, **gp)
    data, settings = prepare("friedman1-outliers", sampling=sampling, threads=3, **SMALL, **gp)
    piece = advance(data, settings, None, 0)
    history = list(piece.history)
    while not piece.finished:
        piece = advance(data, settings, piece.checkpoint, 0)
        history += piece.history
    assert history == unbroken.history
    assert replace(piece.result, seconds=0) == replace(unbroken.result, seconds=0)


@pytest.mark.parametrize("problem", ["nguyen6-even", "friedman1", "friedman2"])
def test_outliers_do_not_bend_the_formula_and_are_listed(problem):
    clean = problem_table(problem, 0).y
    change = np.abs(problem_table(f"{problem}-outliers", 0).y - clean) / clean.std()
    result = finish(f"{problem}-outliers", 0).result
    listed = {each.row for each in result.outliers}
    assert set(np.flatnonzero(change > 1)) <= listed <= set(np.flatnonzero(change))
    assert result.test_mse < 1e-3 * clean.var()


def test_the_columns_units_change_nothing():
    table = table_of(200, lambda a, b, c: a * np.sin(2 * b) + c, noise=0.05)
    scaled = replace(table, X=table.X * [2.0**-40, 1, 2.0**60], y=table.y * 2.0**30)
    first, second = (finish(each, generations=30).result for each in (table, scaled))
    assert second.test_mse == pytest.approx(first.test_mse * 2.0**60, rel=0.02)  # Digits differ.
    assert first.test_mse < 0.01


def test_a_noisy_linear_table_is_not_overfitted():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2300, 30))
    y = X @ rng.normal(size=30) + 3 * rng.normal(size=2300)
    result = finish(Table.from_arrays(X[:300], y[:300], X_test=X[300:], y_test=y[300:])).result
    ridge = np.mean((RidgeCV().fit(X[:300], y[:300]).predict(X[300:]) - y[300:]) ** 2)
    assert result.test_mse < 1.05 * ridge


@pytest.mark.parametrize(("weight", "n_used"), [(0.22, 8), (0, 1)])
def test_a_linear_formula_keeps_weak_columns_but_not_idle_ones(weight, n_used):
    rng = np.random.default_rng(0)
    *columns, noise = np.linalg.qr(rng.normal(size=(400, 9)))[0].T * 20
    y = 5 * columns[0] + weight * sum(columns) + noise  # 0.22 is four standard errors.
    formula = finish(Table.from_arrays(np.transpose(columns), y)).result.formula
    assert len(set(re.findall(r"x\d+", formula))) == n_used


@pytest.mark.parametrize(
    ("n_rows", "method"), [(10, "none"), (30, "none"), (150, "rds"), (500, "none"), (20_000, "rds")]
)
def test_the_same_preset_serves_any_number_of_rows(n_rows, method):
    data, settings = prepare(table_of(n_rows, lambda a, b, c: 3 * a * b - 1), generations=20)
    assert settings.sampling.method == method
    assert advance(data, settings, None).result.test_mse < 1e-6


def test_a_sampling_setting_asks_for_roids_on_a_subset_large_enough_to_tune_on():
    run = finish("friedman1-outliers", sampling={"outlier_rate": 0.1}, **SMALL)
    counts = case_counts(run.checkpoint)
    assert (counts.included.sum(), counts.excluded.sum(), run.result.n_excluded) == (
        13 * 56,
        13 * 8,
        8,
    )


def test_a_constant_target_gives_a_constant_model():
    assert finish(table_of(30, lambda a, b, c: 0 * a + 0.1 / 3), **SMALL).result.formula == repr(
        0.1 / 3
    )


def test_a_constant_column_and_a_mostly_constant_target_are_no_obstacle():
    table = table_of(200, lambda a, b, c: np.where(a > 2.6, (a - 2.6) * 10, 0))
    table.X[:, 1] = 7
    assert finish(table).result.test_mse < 0.05 * table.y.var()


@pytest.mark.parametrize("max_size", [1, 4, 5, 12])
def test_no_model_is_larger_than_max_size(max_size):
    run = finish(max_size=max_size, **SMALL)
    assert max(front_models(run.checkpoint, run.model)) <= max_size


@pytest.mark.parametrize("preset", ["robust", "paper"])
def test_the_front_trades_size_for_error_and_holds_the_model(preset):
    data, settings = runs.prepare(preset=preset, generations=40)
    run = advance(data, settings, None)
    front = [measure(m, data) for m in front_models(run.checkpoint, run.model).values()]
    assert run.result.formula in [each.formula for each in front]
    assert [each.size for each in front] == sorted({each.size for each in front})
    assert len(front) > 3
    assert front[-1].validation_mse < front[0].validation_mse / 2


@pytest.mark.parametrize("preset", ["robust", "paper"])
def test_only_the_chosen_primitives_appear(preset):
    table = table_of(100, lambda a, b, c: np.exp(a) / b)
    result = runs.finish(table, preset=preset, primitives=["exp", "divide"], generations=30).result
    assert not any(name in result.formula for name in ("sin", "cos", "tanh", "sqrt", "**"))
    np.testing.assert_allclose(runs.evaluate_formula(result.formula, table.X), table.y, rtol=1e-3)


@pytest.mark.parametrize(
    "overrides", [{"max_depth": 5}, {"mutation_rate": 0.1}, {"engine": "deap"}, {"max_size": 1001}]
)
def test_what_only_the_paper_preset_has_is_refused(overrides):
    with pytest.raises(roids.InvalidInputError, match=f'{next(iter(overrides))}.*"paper"'):
        prepare(**overrides)
