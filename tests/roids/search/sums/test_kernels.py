"""The kernels of the search for sums, against the written formula evaluated by NumPy."""

from typing import get_args

import numpy as np
import pytest
from scipy.optimize import least_squares

from roids.data.table import Table
from roids.expression.model import Model
from roids.search.checkpoint import Checkpoint, SearchProgress
from roids.search.evolution.threads import WorkerPool
from roids.search.settings import Primitive
from roids.search.sums.cases import cases_of, units_of
from roids.search.sums.fitter import Fitter
from roids.search.sums.search import SumSearch
from roids.search.sums.writing import written
from tests.roids.search.runs import prepare

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 2, (700, 3)) * [1e-3, 1, -1e4]
TABLE = Table.from_arrays(X, 50 + np.sin(9e3 * X[:, 0]) * X[:, 1] + RNG.standard_t(2, 700) / 10)
ROWS = np.arange(700)
UNITS = units_of(TABLE, ROWS)
CASES = cases_of(TABLE, UNITS, ROWS)


def evolved(primitives, max_size=60):
    data, settings = prepare(TABLE, preset="robust", primitives=primitives, max_size=max_size)
    state = Checkpoint.initial(data.train)
    search = SumSearch(data, settings, state)
    for _ in range(6):
        search.step()
    return state.search["population"]


def residuals(genome):
    return (TABLE.y - Model(written(genome, UNITS), TABLE.feature_names).predict(X)) / UNITS.spread


@pytest.mark.parametrize("primitive", get_args(Primitive))
def test_the_written_formula_has_the_genomes_values_loss_and_size(primitive):
    genomes = evolved([primitive, "multiply"])
    fitter = Fitter(60, WorkerPool(1), SearchProgress())
    for genome, score in zip(genomes, fitter.score(genomes, CASES, 0.7), strict=True):
        expected = residuals(genome)
        np.testing.assert_allclose(fitter.residuals(genome, CASES), expected, rtol=1e-6, atol=1e-6)
        assert score["loss"] == pytest.approx(np.mean(0.49 * np.log1p(expected**2 / 0.49)))
        assert score["size"] == len(written(genome, UNITS).ops) <= 60


@pytest.mark.parametrize(
    "primitive", ["add", "aq", "divide", "sin", "cos", "tanh", "exp", "square"]
)
def test_tuning_ends_where_scipy_finds_no_better_constants(primitive):
    genomes = evolved([primitive, "multiply"], max_size=24)[:3]
    fitter = Fitter(24, WorkerPool(1), SearchProgress())
    for _ in range(5):  # A call gives up after three failed steps, and the next starts afresh.
        losses = fitter.score(genomes, CASES, 0.7, n_steps=200)["loss"]
    for genome, loss in zip(genomes, losses, strict=True):
        scaled, shifted = genome["is_scaled"].copy(), genome["is_shifted"].copy()
        shifted[0] = True
        for flags in (scaled, shifted):
            flags[genome[0]["length"] :] = False

        def with_constants(constants, genome=genome, scaled=scaled, shifted=shifted):
            genome["scale"][scaled], genome["shift"][shifted] = np.split(constants, [scaled.sum()])
            return residuals(genome)

        start = np.concatenate([genome["scale"][scaled], genome["shift"][shifted]])
        fit = least_squares(with_constants, start, loss="cauchy", f_scale=0.7, max_nfev=10)
        assert 2 * fit.cost / 700 > loss * 0.995
