"""`gp.formula`."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit
from sklearn.linear_model import LogisticRegression

from roids import InvalidInputError
from roids.data.files import read_table
from roids.data.split import split
from roids.expression.export.text import legend
from roids.search.presets import resolve_settings
from roids.sklearn import ROIDSClassifier, ROIDSRegressor

NOISE = np.random.default_rng(1).normal(size=60)
X = np.linspace(1, 250, 60)


def fitted(formula, X, y, **gp):
    X = X[:, None] if X.ndim == 1 else X
    return ROIDSRegressor(gp={"formula": formula, **gp}, random_state=0).fit(X, y)


@pytest.mark.parametrize(
    ("formula", "constants"),
    [
        ("a*(1 - exp(-b*x0))", (2.4e8, 5.5e-3)),
        ("exp(-a*x0)/(b + c*x0)", (0.004, 6e-3, 1e-4)),
        ("a*exp(-b*x0) + c*exp(-(x0 - d)**2/e**2)", (99, 0.01, 70, 179, 18)),
        ("a + b*sin(2*pi*x0/c) + d*cos(2*pi*x0/c)", (10, 3, 44, -1.6)),
        ("(a + b*x0)/(1 + c*x0 + d*x0**2)", (1.7, 0.14, -0.002, 6e-5)),
        ("a - arctan(b/(x0 + c))/pi", (0.7, 120, 18)),
    ],
)
def test_it_reaches_without_starts_what_curve_fit_does_from_the_truth(formula, constants):
    def curve(x, *values):
        return eval(formula, vars(np) | dict(zip("abcde", values, strict=False)) | {"x0": x})

    y = curve(X, *constants) + 0.01 * curve(X, *constants).std() * NOISE
    found = fitted(formula, X, y).model_.constants
    np.testing.assert_allclose(list(found.values()), curve_fit(curve, X, y, constants)[0], 1e-4)


def test_outliers_are_listed_and_left_out():
    y = 200 * X / (30 + X) + NOISE
    y[[0, 31, 59]] *= [30, 0.1, 10]
    estimator = fitted("top*x0/(half + x0)", X, y)
    assert estimator.model_.constants == pytest.approx({"top": 200, "half": 30}, rel=0.02)
    assert set(estimator.outliers_) == {0, 31, 59}


def test_errors_that_span_decades_are_fitted_as_relative():
    x = np.geomspace(0.01, 1e4, 60)
    y = 8 * x**0.75 * np.exp(0.3 * NOISE)
    slope, intercept = np.polyfit(np.log(x), np.log(y), 1)
    found = fitted("a*x0^b", x, y).model_.constants
    assert found == pytest.approx({"a": np.exp(intercept), "b": slope}, rel=1e-4)


def test_it_takes_labels_quoted_names_and_gaps():
    frame = pd.DataFrame({"dose (mg)": X, "sex": ["f", "m"] * 30})
    y = 3 * X + 7 * (frame["sex"] == "f")
    frame.loc[5, "dose (mg)"] = np.nan
    warnings.filterwarnings("ignore", "Rows with no value")
    found = fitted('a*"dose (mg)" + b*[sex = f]', frame, y).model_.constants
    assert found == pytest.approx({"a": 3, "b": 7})
    with pytest.raises(InvalidInputError, match=r"character 3 .* category. Write \[sex = m\]"):
        fitted("a*sex", frame, y)


def test_a_form_without_constants_is_only_assessed():
    assert fitted("2*x0", X, 2 * X + NOISE).formula_ == "2.0*x0"


@pytest.mark.parametrize(
    ("formula", "gp", "message"),
    [
        ("a*z", {}, 'names no column.* "x0"'),
        ("a*log(-x0)", {}, "finite value on every row"),
        (" + ".join(f"a{n}*x0" for n in range(21)), {}, "21 constants"),
        ("a*x0", {"min_seconds": 5}, "nothing is searched for"),
        ("a*x0", {"bounds": {"a": [2, 1]}}, "bounds of a are crossed"),
        ("a*x0", {"bounds": {"b": [0, 1]}}, '"b" has a bound'),
        ("a*x0", {"noise": "counts"}, "in row 0, but counts are whole"),
        ("x0+" * 1000 + "1", {}, "2000"),
    ],
)
def test_a_form_that_cannot_be_fitted_is_refused(formula, gp, message):
    with pytest.raises(InvalidInputError, match=message):
        fitted(formula, X, X + NOISE, **gp)


@pytest.mark.parametrize(
    ("formula", "left_side"), [("b*(x0 - mid)", "log-odds"), ("1/(1 + e^(-b*(x0 - mid)))", "P")]
)
def test_for_yes_and_no_it_gives_the_log_odds_or_the_probability(formula, left_side):
    y = X + 30 * np.random.default_rng(0).logistic(size=60) > 100
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(X[:, None], y)
    own = ROIDSClassifier(gp={"formula": formula}, random_state=0).fit(X[:, None], y)
    assert own.model_.constants["b"] == pytest.approx(peer.coef_.item(), rel=1e-4)
    np.testing.assert_allclose(
        own.predict_proba(X[:, None]), peer.predict_proba(X[:, None]), atol=1e-5
    )
    assert legend.left_side(own.model_).startswith(left_side)
    exec(own.model_.export("python"), module := {})
    np.testing.assert_allclose(module["predict"](X[:, None]), own.predict_proba(X[:, None])[:, 1])


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a*x0²", {"a": 3}),
        ("a*x0^2*e^(0*x0)", {"a": 3}),
        ("e^2*x0^2", {"e": 3**0.5}),
        ("A*max(x0, 0)*min(x0, 1000)", {"A": 3}),
    ],
)
def test_a_formula_is_read_as_it_is_meant(formula, expected):
    assert fitted(formula, X, 3 * X**2).model_.constants == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a*Temp + b*t", 'has "temp"'),
        ("a*temp + b*T", 'has "t"'),
        ("a*temp + batch", '"batch" is dropped'),
        ("a*temp + site", '"site" is dropped, or is the groups'),
        ("a[temp]*t", '"temp" is no category'),
        ("max(t)", "takes two values"),
    ],
)
def test_a_name_that_was_meant_for_a_column_becomes_no_constant(formula, message):
    rows = "".join(f"{n % 4},{n % 3},{n * n % 17},{n / 2},{n}\n" for n in range(20))
    table = read_table(f"site,batch,temp,t,y\n{rows}".encode(), drop=["batch"], group="site").table
    with pytest.raises(InvalidInputError, match=message):
        resolve_settings(split(table, 0), gp={"formula": formula})


def test_a_constant_may_share_a_letter_with_a_column_that_is_used():
    found = fitted("exp(-t/T)", pd.DataFrame({"t": X}), np.exp(-X / 70)).model_.constants
    assert found == pytest.approx({"T": 70})


@pytest.mark.parametrize("bounds", [{"top": [None, 180]}, {"half": [40, 90]}, {"half": [0, None]}])
def test_within_bounds_it_reaches_what_curve_fit_does(bounds):
    y = 200 * X / (30 + X) + 4 * NOISE
    ends = np.array([bounds.get(name, [None, None]) for name in ("top", "half")], float).T
    limits = np.where(np.isnan(ends), [[-np.inf], [np.inf]], ends)
    expected = curve_fit(lambda x, a, b: a * x / (b + x), X, y, (170, 50), bounds=limits)[0]
    found = fitted("top*x0/(half + x0)", X, y, bounds=bounds, noise="absolute").model_.constants
    np.testing.assert_allclose(list(found.values()), expected, 1e-5)


@pytest.mark.parametrize("n_labels", [2, 3, 12])
def test_a_constant_has_a_value_for_each_label(n_labels):
    labels = np.arange(60) % n_labels
    frame = pd.DataFrame({"x": X, "the strain": [f"s{each:02}" for each in labels]})
    model = fitted("top*x/(half[the strain] + x)", frame, 200 * X / (20 + 5 * labels + X)).model_
    expected = {f"half[s{each:02}]": 20 + 5 * each for each in range(n_labels)}
    assert model.constants == pytest.approx({"top": 200, **expected})
    found = model.invert(100)
    assert {f"half[{each.label}]": each.x for each in found} == pytest.approx(expected)
