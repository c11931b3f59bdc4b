import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from roids.data.split import split
from roids.data.table import Table
from roids.expression.model import Model
from roids.expression.operators import VARIABLE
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
    misses = LinearRegression().fit(X[seen], y[seen]).predict(X[plain.test]) - y[plain.test]
    test = assess(FIRST_COLUMN, data(100, units)).errors[-1]
    assert (test.part, test.n_rows) == ("test", 15)
    assert test.linear.mse == pytest.approx(np.mean(misses**2))
    assert test.model.median == pytest.approx(np.median(np.abs(X[:, 0] - y)[plain.test]))


def test_a_large_table_is_sampled_but_keeps_its_suspects():
    assessment = assess(FIRST_COLUMN, data(50_000))
    assert [(point.row, point.actual) for point in assessment.suspects] == [(5, 40)]
    assert 2999 <= len(assessment.others) <= 3000
