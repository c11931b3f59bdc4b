"""`gp.formula`."""

import warnings

import numpy as np
import pandas as pd
import pytest
from roids.search.forms.slopes import Curve
from scipy.optimize import curve_fit

from roids import InvalidInputError
from roids.expression.operators import VARIABLE
from roids.expression.parsing import FUNCTIONS, parse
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
        ("a*X0", {}, 'names no column.* "x0"'),
        ("a*log(-x0)", {}, "finite value on every row"),
        (" + ".join(f"a{n}*x0" for n in range(21)), {}, "21 constants"),
        ("a*x0", {"min_seconds": 5}, "nothing is searched for"),
        ("x0+" * 1000 + "1", {}, "2000"),
    ],
)
def test_a_form_that_cannot_be_fitted_is_refused(formula, gp, message):
    with pytest.raises(InvalidInputError, match=message):
        fitted(formula, X, X + NOISE, **gp)


def test_two_classes_are_refused():
    with pytest.raises(InvalidInputError, match="two classes"):
        ROIDSClassifier(gp={"formula": "a*x0"}).fit(X[:, None], X > 100)


@pytest.mark.parametrize("text", [*(f"{name}(a*x)" for name in FUNCTIONS), "-(a*x)^a/(a - x)^2"])
def test_slopes_equal_finite_differences(text):
    curve = Curve(parse(text, {"x": [(VARIABLE, 0.0)]}), np.array([[0.3, 1.1]]))
    above, below = curve.values(np.array([[0.700001], [0.699999]]))
    slopes = curve.with_slopes(np.array([[0.7]]))[1]
    np.testing.assert_allclose(slopes[0, 0], (above - below) / 2e-6, 1e-6)
