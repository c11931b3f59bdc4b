from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LinearRegression

from roids.data.split import split
from roids.data.table import Table
from roids.expression.model import Model
from roids.expression.operators import ADD, CONSTANT, MULTIPLY, SUBTRACT, VARIABLE
from roids.expression.trees import tree_of
from roids.report.assessment import assess

FIRST_COLUMN = Model(tree_of([(VARIABLE, 0)]), ("x0", "x1", "x2"))


def data(n_rows, units=(1, 1, 1)):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(n_rows, 3))
    y = X[:, 0] + 0.02 * X[:, 1] + 0.01 * generator.normal(size=n_rows)
    y[5] = 40
    return split(Table.from_arrays(X * units, y), 0)


@pytest.mark.parametrize("units", [(1, 1, 1), (1, 1e200, 1e-200)])
def test_the_baseline_is_least_squares_on_the_rows_seen_whatever_the_units(units):
    plain = data(100)
    X, y, seen = plain.table.X, plain.table.y, np.concatenate([plain.train, plain.validation])
    residuals = LinearRegression().fit(X[seen], y[seen]).predict(X[plain.test]) - y[plain.test]
    test = assess(FIRST_COLUMN, data(100, units)).errors[-1]
    assert (test.part, test.n_rows) == ("test", 15)
    assert test.linear.mse == pytest.approx(np.mean(residuals**2))
    assert test.model.median == pytest.approx(np.median(np.abs(X[:, 0] - y)[plain.test]))


def test_a_large_table_is_sampled_but_keeps_its_suspects():
    assessment = assess(FIRST_COLUMN, data(50_000))
    assert [(point.row, point.actual) for point in assessment.suspects] == [(5, 40)]
    assert 2999 <= len(assessment.others) <= 3000


def test_a_constant_keeps_the_minus_sign_before_it():
    def term(weight, column):
        return [(MULTIPLY, 0), (CONSTANT, weight), (VARIABLE, column)]

    nodes = [(ADD, 0), (SUBTRACT, 0), (CONSTANT, 3), *term(2, 0), *term(5, 1)]
    model = replace(FIRST_COLUMN, tree=tree_of(nodes))
    assert sorted(each.value for each in assess(model, data(100)).constants) == [-2, 3, 5]


def line(intercept, slope):
    nodes = [(ADD, 0), (CONSTANT, intercept), (MULTIPLY, 0), (CONSTANT, slope), (VARIABLE, 0)]
    return tree_of(nodes)


def assessed(tree, x, y, **options):
    data = split(replace(Table.from_arrays(x[:, None], y), **options), 0)
    return assess(Model(tree, ("x0",), data.encoding), data), data


X, NOISE = np.linspace(1, 9, 200), np.random.default_rng(0).normal(size=200)


def test_standard_errors_are_those_of_least_squares():
    y = 2 + 3 * X + NOISE
    rows = assessed(line(2, 3), X, y)[1].fitted
    known = stats.linregress(X[rows], y[rows])
    constants = assessed(line(known.intercept, known.slope), X, y)[0].constants
    expected = [known.intercept_stderr, known.stderr]
    assert [each.standard_error for each in constants] == pytest.approx(expected, rel=1e-5)


def test_constants_that_make_up_for_each_other_have_no_standard_error():
    nodes = [
        (ADD, 0),
        *zip(*line(2, 1.5), strict=True),
        (MULTIPLY, 0),
        (CONSTANT, 1.5),
        (VARIABLE, 0),
    ]
    constants = assessed(tree_of(nodes), X, 2 + 3 * X + NOISE)[0].constants
    assert [each.standard_error is None for each in constants] == [False, True, True]


def test_weighted_figures_and_those_of_classes_are_scikit_learns():
    y, weights = 2 + 3 * X + NOISE, 1 + X
    found, data = assessed(line(2, 3), X, y, weights=weights)
    rows = data.test
    expected = metrics.r2_score(y[rows], 2 + 3 * X[rows], sample_weight=weights[rows])
    assert found.errors[-1].model.r2 == pytest.approx(expected)
    y, p = (X + 2 * NOISE > 5).astype(float), special.expit(X - 5)
    test = assessed(line(-5, 1), X, y, classes=("no", "yes"))[0].errors[-1].model
    assert test.auc == pytest.approx(metrics.roc_auc_score(y[rows], p[rows]))
    assert test.log_loss == pytest.approx(metrics.log_loss(y[rows], p[rows]))


@pytest.mark.parametrize(
    ("tree", "y", "start"),
    [
        (line(0, 0), NOISE, "Nothing was found"),
        (line(2, 3), 2 + 3 * X + NOISE, "The formula is linear"),
        (line(2, 3), 2 + 3 * X, "The formula is linear"),
        (line(5, 3), 2 + 3 * X + NOISE, "A linear fit is better"),
        (
            tree_of([(MULTIPLY, 0), (VARIABLE, 0), (VARIABLE, 0)]),
            X**2 + NOISE,
            "The formula predicts",
        ),
    ],
    ids=range(5),
)
def test_the_verdict_says_how_the_formula_stands_to_a_line(tree, y, start):
    assert assessed(tree, X, y)[0].verdict.startswith(start)
