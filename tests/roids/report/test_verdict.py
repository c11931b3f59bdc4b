from dataclasses import replace

import numpy as np
import pytest

from roids.data.arrays import table_from
from roids.data.split import split
from roids.data.table import Table
from roids.expression.model import Model
from roids.expression.operators import DIVIDE, MULTIPLY, VARIABLE
from roids.expression.trees import tree_of
from roids.report.assessment import assess
from roids.search.cross_validation import held_out
from roids.search.presets import resolve_settings
from roids.search.run import advance

PRODUCT = tree_of([(MULTIPLY, 0), (VARIABLE, 0), (VARIABLE, 1)])


def assessed(tree, table, seed=0):
    data = split(table, seed)
    return assess(Model(tree, table.feature_names, data.encoding), data), data


def searched(X, y, folds=0):
    data = split(Table.from_arrays(X, y), 1)
    run = advance(data, resolve_settings(data, seed=1, folds=folds, gp={"generations": 12}), None)
    return run.model, assess(run.model, data, folds=held_out(run.checkpoint))


def test_noise_that_was_measured_eight_times_gives_a_constant_and_says_so():
    random = np.random.default_rng(0)
    X = np.repeat(random.uniform(1, 9, (25, 2)), 8, axis=0)
    y = np.repeat(random.normal(size=25), 8) + random.normal(0, 0.05, 200)
    model, assessment = searched(X, y, folds=2)
    assert model.size == 1
    assert assessment.verdict.startswith("Nothing was found: in cross-validation")


def test_a_law_measured_in_triplicate_is_found():
    random = np.random.default_rng(0)
    X = np.repeat(random.uniform(1, 9, (25, 2)), 3, axis=0)
    model, assessment = searched(X, 3 * X[:, 0] ** 2 / X[:, 1] * random.normal(1, 0.02, 75))
    assert model.predict([[8, 2], [2, 8]]) == pytest.approx([96, 1.5], rel=0.02)
    assert assessment.verdict.startswith("The formula predicts")


@pytest.mark.parametrize("is_yes_no", [False, True])
@pytest.mark.parametrize("times", [1, 8])
def test_a_few_lucky_test_rows_seldom_pass_for_a_prediction(times, is_yes_no):
    n_claims = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        X = np.repeat(random.normal(size=(30, 2)), times, axis=0)
        y = np.repeat(random.normal(size=30), times)
        table = Table.from_arrays(X * 0.7, y > 0 if is_yes_no else y)
        table = replace(table, classes=("no", "yes") if is_yes_no else None)
        n_claims += "predicts" in assessed(PRODUCT, table, seed)[0].verdict
    assert n_claims <= 4


def noisy_product():
    random = np.random.default_rng(0)
    X = random.uniform(1, 9, (200, 2))
    return X, X.prod(axis=1) + random.normal(0, 0.1, 200)


def test_only_rows_that_the_search_never_saw_are_shown_apart():
    assessment, _ = assessed(PRODUCT, Table.from_arrays(*noisy_product()))
    assert [(each.part, each.n_rows) for each in assessment.errors] == [
        ("training", 170),
        ("test", 30),
    ]


def test_a_row_is_not_suspect_for_the_value_that_stands_in_for_its_gap():
    X, y = noisy_product()
    X[:, 1][X[:, 1] > 8.5] = np.nan
    wrong = int(np.flatnonzero(X[:, 1] < 5)[0])
    y[wrong] += 30
    assessment, _ = assessed(PRODUCT, table_from(X, y)[0])
    assert [each.row for each in assessment.suspects] == [wrong]


def test_a_test_row_is_set_aside_if_it_is_wrong_but_not_if_the_formula_is():
    quotient = tree_of([(DIVIDE, 0), (VARIABLE, 0), (VARIABLE, 1)])
    X, noise = noisy_product()[0], np.random.default_rng(1).normal(0, 0.01, 200)
    y, row = X[:, 0] / X[:, 1] + noise, split(Table.from_arrays(X, noise), 0).test[0]
    mistyped, near_a_pole = y.copy(), X.copy()
    mistyped[row], near_a_pole[row, 1] = 500, 0.01
    assert f"without row {row}" in assessed(quotient, Table.from_arrays(X, mistyped))[0].verdict
    assert "predicts" not in assessed(quotient, Table.from_arrays(near_a_pole, y))[0].verdict
