import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats
from sklearn.linear_model import LogisticRegression

from roids import InvalidInputError, Model
from roids.data.split import split
from roids.data.table import Table
from roids.expression.operators import ADD, CONSTANT, MULTIPLY, NAMES, VARIABLE
from roids.expression.trees import tree_of
from roids.expression.uncertainty import f_tail, t_quantile
from roids.report.assessment import assess
from roids.search.fitting.fit import with_uncertainty

X = np.linspace(1, 9, 12)
ERRORS = np.random.default_rng(0).normal(size=12)
NEW = np.array([1.5, 5, 9])


def line(slope, intercept):
    return [(ADD, 0), (MULTIPLY, 0), (CONSTANT, slope), (VARIABLE, 0), (CONSTANT, intercept)]


def fitted(nodes, x, y, noise="absolute", **more):
    data = split(replace(Table.from_arrays(x[:, None], y), **more), 0, test_fraction=0)
    return with_uncertainty(Model(tree_of(nodes), ("x0",), data.encoding), data, noise), data


def textbook(x, y, level=0.95, weights=None):
    """The line, and its predictions, lower ends and upper ends at NEW."""
    n, weights = len(x), np.ones(len(x)) if weights is None else weights / weights.mean()
    slope, intercept = np.polyfit(x, y, 1, w=np.sqrt(weights))
    variance = weights @ (y - slope * x - intercept) ** 2 / (n - 2)
    mean = np.average(x, weights=weights)
    factor = 1 + 1 / n + (NEW - mean) ** 2 / (weights @ (x - mean) ** 2)
    reach = stats.t.ppf((1 + level) / 2, n - 2) * np.sqrt(variance * factor)
    return line(slope, intercept), slope * NEW + intercept + np.outer([0, -1, 1], reach)


@pytest.mark.parametrize("degrees", [1, 2, 7, 300, 10**6])
@pytest.mark.parametrize("level", [0.1, 0.95, 0.999])
def test_the_quantile_is_students(level, degrees):
    assert t_quantile(level, degrees) == pytest.approx(stats.t.ppf((1 + level) / 2, degrees), 1e-4)


@pytest.mark.parametrize("degrees", [(1, 1), (1, 30), (8, 2), (28, 10**9), (10**5, 10**9)])
@pytest.mark.parametrize("chance", [0.9, 0.05, 1e-4])
def test_the_tail_is_fishers(chance, degrees):
    assert f_tail(stats.f.isf(chance, *degrees), *degrees) == pytest.approx(chance, 1e-3)


@pytest.mark.parametrize(
    ("x", "level", "weights", "unit"),
    [
        (X, 0.95, None, 1),
        (X, 0.5, X * 100, 1e130),
        (np.repeat(X[[0, 5, 11]], 4), 0.9, None, 1e-130),
    ],
    ids=["plain", "weighted", "replicates"],
)
def test_a_line_has_the_textbooks_interval(x, level, weights, unit):
    y = unit * (2 * x + 1 + ERRORS)
    nodes, expected = textbook(x, y, level, weights)
    model, _ = fitted(nodes, x, y, weights=weights)
    for each in model, Model.from_json(model.to_json()), pickle.loads(pickle.dumps(model)):
        usual = None if weights is None else np.full(3, weights.mean())
        found = each.predict(NEW[:, None], interval=level, weights=usual)
        np.testing.assert_allclose(found, expected, 1e-6)


def test_neither_a_suspect_nor_a_needless_constant_widens_it():
    y = 2 * X + 1 + ERRORS
    nodes, expected = textbook(X, y)
    model, _ = fitted([(MULTIPLY, 0), (CONSTANT, 1), *nodes], np.append(X, 4), np.append(y, 900))
    np.testing.assert_allclose(model.predict(NEW[:, None], interval=0.95), expected, 1e-6)


def test_relative_noise_gives_the_interval_of_the_logarithms():
    logs = X + 0.3 * ERRORS
    nodes, expected = textbook(X, logs)
    model, data = fitted([(NAMES.index("exp"), 0), *nodes], X, np.exp(logs), "auto")
    found = np.log(model.predict(NEW[:, None], interval=0.95))
    np.testing.assert_allclose(found[:, 1:], expected[:, 1:], 1e-4)
    # So few rows leave it open whether the noise has a floor, which widens the lowest interval.
    assert expected[1, 0] - 0.3 < found[1, 0] < expected[1, 0]
    band = assess(model, data).band
    assert (band.input, band.x[-1], band.is_log_x, band.is_log_y) == ("x0", 9, False, True)
    assert [band.lower[-1], band.upper[-1]] == pytest.approx(np.exp(found[1:, -1]))


@pytest.mark.parametrize("noise", ["absolute", "relative"])
def test_the_interval_of_an_exact_fit_holds_its_prediction(noise):
    model, _ = fitted(line(2, 1), X, 2 * X + 1, noise)
    y, lower, upper = model.predict(np.linspace(1, 9, 200)[:, None], interval=0.95)
    assert ((lower <= y) & (y <= upper)).all()


def test_a_probability_has_walds_interval():
    x = np.linspace(1, 9, 80)
    y = (x + np.random.default_rng(0).logistic(size=80) > 5).astype(float)
    peer = LogisticRegression(C=np.inf).fit(x[:, None], y)
    p, (old, new) = peer.predict_proba(x[:, None])[:, 1], (np.vander(each, 2) for each in (x, NEW))
    errors = np.sqrt(np.diag(new @ np.linalg.inv(old.T * p * (1 - p) @ old) @ new.T))
    log_odds = peer.decision_function(NEW[:, None]) + np.outer([0, -1.96, 1.96], errors)
    model, _ = fitted(line(peer.coef_.item(), peer.intercept_.item()), x, y, classes=("no", "yes"))
    found = model.predict(NEW[:, None], interval=0.95)
    np.testing.assert_allclose(found, special.expit(log_odds), 1e-3)


@pytest.mark.parametrize("level", [95, 0, 1, True, "0.95", np.nan])
def test_a_level_is_a_share(level):
    model, _ = fitted(line(2, 1), X, 2 * X + ERRORS)
    with pytest.raises(InvalidInputError, match="between 0 and 1"):
        model.predict([[2]], interval=level)


def test_a_model_without_intervals_says_why():
    waves = [[(ADD, 0), (NAMES.index("sin"), 0), *line(slope, 5)] for slope in (4, 2)]
    model, _ = fitted([*waves[0], *waves[1], *line(3, 5)], X[:5], 3 * X[:5])
    with pytest.raises(InvalidInputError, match="a constant for each row"):
        model.predict([[1]], interval=0.95)
    with pytest.raises(InvalidInputError, match="an earlier release saved it"):
        Model(model.tree, ("x0",)).predict([[1]], interval=0.95)


@pytest.mark.parametrize("damage", [{"sigma": -1}, {"places": [[0], [9]]}, {"root": [[1.0]]}])
def test_damaged_noise_is_refused(damage):
    stored = json.loads(fitted(line(2, 0.1), X, 2 * X + ERRORS)[0].to_json())
    stored["uncertainty"] |= damage
    with pytest.raises(InvalidInputError, match="not a whole ROIDS model"):
        Model.from_json(json.dumps(stored))
