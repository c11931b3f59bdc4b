"""Default runs on tables whose law is known."""

import re
import warnings

import numpy as np
import pytest

from roids.data.split import split
from roids.data.table import Table
from roids.expression.operators import FUNCTIONS
from roids.report.measures.digits import enough_digits
from roids.search.presets import resolve_settings
from roids.search.run import advance, extended
from tests.roids.search.runs import evaluate_formula

SHORT = {"generations": 12}


def fit(X, y, **gp):
    X = np.reshape(X, (len(y), -1))
    data = split(Table.from_arrays(X, y), 0)
    with warnings.catch_warnings(action="error"):
        return advance(data, resolve_settings(data, seed=0, gp=gp), None)


def uniform(low, high, *shape):
    return np.random.default_rng(0).uniform(low, high, shape)


def noise(n_rows):
    return np.random.default_rng(1).normal(size=n_rows)


def listed(run):
    return {each.row for each in run.result.outliers}


def test_five_planets_give_keplers_law_at_once():
    a = np.array([1.0, 4, 9, 16, 25])
    run = fit(a, a**1.5)
    assert (run.result.formula, run.generation) == ("x0**1.5", 1)


def test_keplers_own_six_planets_give_his_law():
    a = [0.387, 0.723, 1.0, 1.524, 5.203, 9.537]
    formula = fit(a, [0.241, 0.615, 1.0, 1.881, 11.862, 29.457], **SHORT).result.formula
    assert re.fullmatch(r"(0\.999\d\*)?x0\*\*1\.5", formula)  # Jupiter's own mass shows.


@pytest.mark.parametrize(
    ("law", "written"),
    [
        ("x0*x1/x2**2", "x0*x1/x2**2"),
        ("6.6743e-11*(x0*1e30)*(x1*1e-30)/x2**2", "6.6743e-11*x0*x1/x2**2"),
        ("2*pi*sqrt(x0/x3)", "6.283185307179586*sqrt(x0/x3)"),
        ("2**x0*3**x1", "2.0**x0*3.0**x1"),
        ("x0*(x1 + x2*x3*sin(x4))", None),
    ],
)
def test_an_exact_law_comes_with_nothing_idle(law, written):
    X = uniform(0.5, 6, 200, 5)
    y = evaluate_formula(law, X)
    formula = fit(X, y).result.formula
    np.testing.assert_allclose(evaluate_formula(formula, X), y, rtol=1e-9)
    assert formula == written if written else not re.search(r"abs|\.|-", formula)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_magnitudes_are_no_obstacle(scale):
    X = uniform(1, 9, 100, 3) * [scale, 1 / scale, -scale]
    assert fit(X, X[:, 0] ** 2 * X[:, 2] / X[:, 1]).result.formula == "x0**2*x2/x1"


def test_saturation_is_found_among_tenfold_errors_which_are_all_listed():
    x = 10 ** uniform(-2, 1, 200)
    y = 4.2 * x / (0.37 + x) * (1 + 0.01 * noise(200))
    y[:10] *= 10
    run, between = fit(x, y), np.geomspace(x.min(), x.max(), 9999)
    assert (run.result.size <= 7, run.result.noise) == (True, "relative")
    np.testing.assert_allclose(
        run.model.predict(between[:, None]), 4.2 * between / (0.37 + between), rtol=0.01
    )
    assert listed(run) == set(range(10))


def test_slips_that_are_small_beside_the_targets_spread_are_listed():
    X = uniform(1, 14, 120, 2)
    y = np.pi * X[:, 0] ** 2 * X[:, 1] + noise(120)
    small, large = np.abs(y - 60).argmin(), np.abs(y - 2850).argmin()
    y[small] *= 10
    y[large] -= 270
    run = fit(X, y, **SHORT)
    assert (run.result.noise, listed(run)) == ("absolute", {small, large})
    assert run.result.formula == "3.141592653589793*x0**2*x1"


def test_errors_that_grow_with_the_target_make_no_suspects_unless_they_are_called_absolute():
    x = 10 ** uniform(0, 3, 200)
    y = 3 * x**0.75 * (1 + 0.05 * noise(200))
    found, forced = fit(x, y, **SHORT), fit(x, y, noise="absolute", **SHORT)
    assert (found.result.noise, listed(found)) == ("relative", set())
    assert forced.result.noise == "absolute"
    assert len(listed(forced)) > 5


@pytest.mark.parametrize(
    ("x", "law"),
    [
        (1761234567 + 60 * np.arange(10.0), lambda x: 20 + (x - 1761234567) / 120),
        (np.linspace(280, 420, 40), lambda x: 2.4e11 * np.exp(-9123.456 / x)),
    ],
)
def test_a_formula_as_it_is_shown_fits_as_well_as_the_model(x, law):
    model = fit(x, law(x), **SHORT).model
    shown = model.export("text", digits=enough_digits(model, Table.from_arrays(x[:, None], law(x))))
    values = evaluate_formula(shown.replace("^", "**"), x[:, None])
    np.testing.assert_allclose(values, law(x), rtol=1e-7)


def test_puromycin_saturates():
    """Twelve noisy rates, at concentrations and with constants like those of R's Puromycin."""
    x = np.repeat([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 2)
    model = fit(x, 213 * x / (0.064 + x) + 10 * noise(12), **SHORT).model
    low, middle, high = model.predict([[0.02], [0.56], [1.1]])
    assert model.size <= 9
    assert high - middle < (middle - low) / 4


@pytest.mark.parametrize("limit", [0, 1])
def test_functions_nest_no_deeper_than_asked(limit):
    x = uniform(0, 3, 100)
    tree = fit(x, np.exp(np.sin(2 * x)), max_nesting=limit, **SHORT).model.tree
    assert tree.fold(lambda *_: 0, lambda op, depths: max(depths) + (op in FUNCTIONS)) <= limit


def test_a_run_that_found_its_law_goes_on_for_the_time_asked():
    x = uniform(1, 2, 50, 1)
    data = split(Table.from_arrays(x, x[:, 0] ** 2), 0)
    settings = resolve_settings(data, seed=0)
    first = advance(data, settings, None)
    second = advance(data, extended(settings, first.checkpoint, 0.3), first.checkpoint)
    assert second.result.seconds >= first.result.seconds + 0.3
    assert second.history[0].generation == first.generation
    assert second.result.formula == first.result.formula == "x0**2"


def test_a_rare_group_of_far_rows_gets_its_term():
    x, is_rare = uniform(0, 1, 200), np.arange(200) < 6
    model = fit(np.c_[x, is_rare], x + 50 * is_rare + 0.1 * noise(200), **SHORT).model
    assert model.predict([[0.5, 1]]) == pytest.approx(50.5, abs=0.3)
