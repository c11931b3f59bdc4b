import warnings

import numpy as np
import pytest

from roids.data.arrays import table_from
from roids.data.split import split
from roids.data.table import Table
from roids.report.assessment import assess
from roids.search.presets import resolve_settings
from roids.search.run import advance

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(40, 3)), RNG.normal(size=40)
TABLES = {
    "no column varies": (np.ones((40, 2)), Y),
    "all targets are 0": (X, 0 * Y),
    "one target is not 0": (X, np.eye(40)[3]),
    "most targets are 0": (X, np.maximum(X[:, 0] - 0.5, 0)),
    "only indicators": (np.sign(X) / 2 + 0.5, Y),
    "whole numbers with zeros": (np.round(2 * X), np.round(2 * X[:, 0]) ** 2),
    "equal columns": (X[:, [0, 0, 0]], Y),
    "more columns than rows": (RNG.normal(size=(5, 30)), Y[:5]),
    "huge and tiny": (X * [1e200, 1e-200, 1], Y * 1e130),
    "hundreds of decades": (10 ** (60 * X), 10 ** (40 * Y)),
    "tiny targets": (X, Y * 1e-250),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("noise", ["auto", "relative"])
def test_it_gets_a_finite_formula_without_a_warning(name, noise):
    data = split(Table.from_arrays(*TABLES[name]), 0)
    settings = resolve_settings(data, seed=0, gp={"generations": 2, "noise": noise})
    with warnings.catch_warnings(action="error"):
        model = advance(data, settings, None).model
    assert np.isfinite(model.predict(data.table.X[data.train])).all()


@pytest.mark.parametrize(
    ("y", "given", "gp"),
    [
        (0 * Y, {}, {"noise": "counts"}),
        (Y * 1e-200, {"sigma": 10 ** (5 * X[:, 0])}, {}),
        (Y, {"weights": 10 ** (9 * X[:, 0])}, {"formula": "1/(1 + exp(a + b*x0))"}),
    ],
)
def test_odd_noise_gets_a_verdict_without_a_warning(y, given, gp):
    data = split(table_from(X, y, **given)[0], 0)
    settings = resolve_settings(data, seed=0, gp={"generations": 2} | gp)
    with warnings.catch_warnings(action="error"):
        model = advance(data, settings, None).model
        verdict = assess(model, data, noise=settings.gp.noise).verdict
    assert "predicts" not in verdict
