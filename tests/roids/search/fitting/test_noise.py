"""Fits under each kind of noise, beside statsmodels and SciPy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import curve_fit

from benchmarks.forms.calibration import coverage
from benchmarks.forms.drawn import DEVELOPMENT, Cell
from roids import InvalidInputError, Model
from roids.data.arrays import table_from
from roids.data.files import read_table
from roids.data.split import split
from roids.expression.prediction import predict_file
from roids.report.assessment import assess
from roids.search.presets import resolve_settings
from roids.search.run import advance

X = np.linspace(1, 9, 30)
DESIGN, NORMAL = sm.add_constant(X), np.random.default_rng(0).normal(size=30)
LOGISTIC = "1/(1 + exp(-(a + b*x0)))"


def fitted(table, formula, noise=None):
    data = split(table, 0, 0)
    settings = resolve_settings(data, seed=0, gp={"formula": formula, "noise": noise})
    model = advance(data, settings, None).model
    return Model.from_json(model.to_json()), assess(model, data, noise=settings.gp.noise)


def of(formula, y, x=X, noise=None, **given):
    return fitted(table_from(np.reshape(x, (len(y), -1)), y, **given)[0], formula, noise)


def assert_like(assessment, values, errors, tolerance=1e-4):
    np.testing.assert_allclose([each.value for each in assessment.constants], values, tolerance)
    np.testing.assert_allclose(
        [each.standard_error for each in assessment.constants], errors, tolerance
    )


@pytest.mark.parametrize(("scatter", "fits"), [(1, True), (3, False)])
def test_with_known_sigmas_the_errors_come_from_them(scatter, fits):
    sigma = X / 4
    y = 2 + 3 * X + scatter * sigma * NORMAL
    values, covariance = curve_fit(
        lambda x, a, b: a + b * x, X, y, sigma=sigma, absolute_sigma=True
    )
    _, found = of("a + b*x0", y, sigma=sigma)
    assert_like(found, values, np.sqrt(covariance.diagonal()))
    assert (
        f"χ² is {np.sum(((y - DESIGN @ values) / sigma) ** 2):.4g} on 28 degrees" in found.verdict
    )
    assert ("doesn't fit within the error bars" in found.verdict) != fits


@pytest.mark.parametrize("as_shares", [False, True])
def test_trials_give_the_binomial_fit(as_shares):
    trials = np.arange(10, 40)
    successes = np.random.default_rng(1).binomial(trials, stats.logistic.cdf(X - 5))
    peer = sm.GLM(np.c_[successes, trials - successes], DESIGN, sm.families.Binomial()).fit()
    _, found = of(LOGISTIC, successes / trials if as_shares else successes, trials=trials)
    assert_like(found, peer.params, peer.bse)


@pytest.mark.parametrize("formula", ["a + b*x0", None])
def test_a_yes_no_row_with_a_count_for_its_weight_stands_for_so_many(formula):
    yes = np.random.default_rng(1).binomial(100, stats.logistic.cdf(X - 5))
    peer = sm.GLM(np.c_[yes, 100 - yes], DESIGN, sm.families.Binomial()).fit()
    _, found = of(formula, ["yes"] * 30 + ["no"] * 30, np.tile(X, 2), weights=[*yes, *100 - yes])
    slope = max(found.constants, key=lambda each: each.value)
    assert slope.value == pytest.approx(peer.params[1], abs=peer.bse[1] / 3)
    assert slope.standard_error == pytest.approx(peer.bse[1], rel=0.02)


@pytest.mark.parametrize("scale", [1, "X2"])
def test_counts_give_the_poisson_fit_with_extra_spread_if_they_show_it(scale):
    means, random = np.exp(1 + X / 3), np.random.default_rng(2)
    y = random.poisson(means) if scale == 1 else random.negative_binomial(means / 3, 1 / 4)
    peer = sm.GLM(y, DESIGN, sm.families.Poisson()).fit(scale=None if scale == 1 else scale)
    _, found = of("exp(a + b*x0)", y, noise="counts")
    assert_like(found, peer.params, peer.bse)
    assert ("times as widely as chance" in found.verdict) == (scale != 1)


def test_with_subjects_the_errors_are_those_of_the_subjects_own_lines():
    weeks, random = np.arange(6.0), np.random.default_rng(0)
    y = random.normal(50, 9, (5, 1)) + random.normal(2, 0.5, (5, 1)) * weeks + NORMAL.reshape(5, 6)
    lines = np.polyfit(weeks, y.T, 1)
    _, found = of("b*x0 + a", y.ravel(), np.tile(weeks, 5), groups=np.repeat(range(5), 6))
    assert_like(found, lines.mean(axis=1), stats.sem(lines, axis=1))
    expected = stats.ttest_1samp(lines[0], 0).confidence_interval()
    assert [found.constants[0].lower, found.constants[0].upper] == pytest.approx(expected, 1e-3)


def test_a_row_with_a_gap_changes_no_interval_and_gets_none():
    y, gapped = 2 + 3 * X + NORMAL / 100, np.where(np.arange(30) == 3, np.nan, X)
    whole, own = of("a + b*x0", np.delete(y, 3), np.delete(X, 3))[0], of("a + b*x0", y, gapped)[0]
    np.testing.assert_allclose(*(each.predict([[4]], interval=0.95) for each in (whole, own)), 1e-5)
    with pytest.warns(UserWarning, match="no interval for row 0"):
        assert np.isnan(own.predict([[np.nan]], interval=0.95)[1:]).all()


def test_new_rows_have_intervals_by_their_weights_or_else_by_those_of_their_like():
    weights = np.exp(-X)
    y = 50 * X + NORMAL / np.sqrt(weights)
    text = pd.DataFrame({"x": X, "w": weights, "y": y}).to_csv(index=False)
    model, found = fitted(read_table(text.encode(), weights="w").table, "a + b*x", "absolute")
    assert found.is_weighted
    peer = sm.WLS(y, DESIGN, weights).fit().get_prediction(DESIGN, weights=weights)
    expected = peer.conf_int(obs=True).T
    np.testing.assert_allclose(
        predict_file(model, text.encode(), interval=0.95).ends, expected, 1e-5
    )
    _, *ends = model.predict(X[:, None], interval=0.95)
    np.testing.assert_allclose(np.diff(ends, axis=0), np.diff(expected, axis=0), 0.1)


def test_error_bars_that_were_given_as_weights_get_a_hint():
    sigma = np.geomspace(0.1, 10, 30)
    y = 3 * X + sigma * NORMAL
    assert "give them as sigma" in of("a + b*x0", y, weights=sigma, noise="absolute")[1].verdict
    assert "sigma" not in of("a + b*x0", y, weights=sigma**-2)[1].verdict
    text = pd.DataFrame({"x": X / 3, "y err": sigma, "y": y}).to_csv(index=False)
    assert [each.code for each in read_table(text.encode(), weights="y err").warnings] == [
        "weights_like_sigma"
    ]


@pytest.mark.parametrize("origin", [0, 1.7e9])
def test_a_far_origin_changes_no_error(origin):
    x, formula = np.linspace(-200, 200, 30), "a*exp(-((x0 - b)/c)^2/2)"
    y = 9 * np.exp(-(((x - 11) / 60) ** 2) / 2) + NORMAL / 10
    values, covariance = curve_fit(
        lambda x, a, b, c: a * np.exp(-(((x - b) / c) ** 2) / 2), x, y, (9, 11, 60)
    )
    _, found = of(formula, y, x + origin)
    assert_like(found, values + np.array([0, origin, 0]), np.sqrt(covariance.diagonal()))
    assert (
        str(found.constants[1])
        == f"b = {round(values[1] + origin, 2)} ± {covariance[1, 1] ** 0.5:.2f}"
    )


def test_replicates_show_whether_the_form_misses():
    x = np.repeat(np.arange(1.0, 11), 3)
    y = x + x**2 / 4 + NORMAL / 2
    line, means = (
        sm.OLS(y, each).fit() for each in (sm.add_constant(x), np.eye(10).repeat(3, axis=0))
    )
    ratio = means.compare_f_test(line)[0]
    assert (
        f"by more than they scatter (F {ratio:.3g}" in of("a + b*x0", y, x, "absolute")[1].verdict
    )
    assert "by no more than" in of("a*x0 + b*x0^2", y, x)[1].verdict


def test_labels_differ_by_the_contrast_of_least_squares():
    is_b = np.arange(30) % 2
    y = 2 + X + 3 * is_b + NORMAL
    table = table_from(pd.DataFrame({"x": X, "kind": np.where(is_b, "b", "a")}), y)[0]
    (difference,) = fitted(table, "level[kind] + slope*x", "absolute")[1].differences
    peer = sm.OLS(y, np.c_[DESIGN, is_b]).fit()
    assert difference.name == "level[b] - level[a]"
    assert [difference.lower, difference.upper] == pytest.approx(peer.conf_int()[2], 1e-3)


def test_a_constant_that_the_data_cannot_fix_is_named():
    assert 'fix "b", "c"' in of("a*x0 + b*c", 2 + 3 * X + NORMAL)[1].verdict


def test_an_inverted_line_has_the_classical_interval():
    y = 2 + 3 * X + NORMAL
    model, _ = of("a + b*x0", y, noise="absolute")
    (found,) = model.invert(20)
    ends = [found.x, found.lower, found.upper, found.curve_lower, found.curve_upper]
    peer = sm.OLS(y, DESIGN).fit().get_prediction(sm.add_constant(ends))
    rows, curve = peer.conf_int(obs=True), peer.conf_int()
    at_ends = [peer.predicted_mean[0], rows[1, 1], rows[2, 0], curve[3, 1], curve[4, 0]]
    assert at_ends == pytest.approx([20] * 5, 1e-4)
    assert model.invert([1000]) == []
    assert model.invert(28)[0].upper is None


@pytest.mark.parametrize(
    ("cell", "option", "message"),
    [
        ("0,3", "sigma", 'Row 4, column "n" is 0. Give each row a standard deviation over 0'),
        ("2.5,1", "trials", 'Row 4, column "n" is 2.5. Give each row a whole number'),
        ("4,5", "trials", 'Row 4, column "y" has 5 successes out of 4'),
        ("4,<0.02", "weights", 'Row 4, column "y" holds "<0.02".* censored'),
    ],
)
def test_a_bad_cell_is_refused_with_its_row(cell, option, message):
    text = f"x,n,y\n1,9,1\n3,9,2\n4,{cell}\n7,9,5\n8,9,7\n9,9,8\n"
    with pytest.raises(InvalidInputError, match=message):
        read_table(text.encode(), **{option: "n"})


@pytest.mark.parametrize("header", ["x,y", "y,x"])
def test_a_column_that_is_mostly_censored_is_no_category(header):
    rows = (f"{n},{n / 100 if n > 11 else '<0.02'}" for n in range(20))
    with pytest.raises(InvalidInputError, match="censored"):
        read_table("\n".join([header, *rows]).encode(), target="y" if header == "y,x" else None)


@pytest.mark.parametrize(
    "cell",
    [
        Cell(30, "relative"),
        Cell(12, "weights"),
        Cell(40, n_groups=8),
        Cell(30, wrong=0.1, is_clustered=True),
    ],
    ids=str,
)
def test_the_intervals_hold_what_they_claim(cell):
    """With so few tables, the bounds are wider than the benchmark's."""
    constants, *fresh = coverage(cell, DEVELOPMENT, 24)
    assert constants > 0.85
    assert 0.9 < min(fresh) <= max(fresh) < 0.985


def test_a_death_where_the_form_allows_none_is_suspect_and_widens_no_error():
    dose, formula = np.append(0, X), "1/(1 + (half/x0)^n)"
    dead = np.append(3, np.random.default_rng(0).binomial(100, 1 / (1 + (4 / X) ** 2)))
    without = of(formula, dead[1:], X, trials=np.full(30, 100))[1].constants
    _, found = of(formula, dead, dose, trials=np.full(31, 100))
    assert [each.row for each in found.suspects] == [0]
    assert_like(found, [e.value for e in without], [e.standard_error for e in without], 1e-3)
