"""The compiled fit and the rewritings, against NumPy's value of the written formula."""

import numpy as np
import pytest
from scipy.stats import t

from roids.expression.operators import PRIMITIVES
from roids.search.laws import templates
from roids.search.laws.descent import DEGREES
from roids.search.laws.fitter import Fitter, Starts
from roids.search.laws.form import Form
from roids.search.laws.growth import Grower
from roids.search.laws.prices import Prices
from roids.search.laws.rewriting import cheapest
from roids.search.laws.sample import Sample
from roids.search.laws.writing import written

RNG = np.random.default_rng(0)
X = RNG.uniform([1, -3, -2e-3], [9, 2, -1e-3], (50, 3))
Y = 7 * X[:, 0] + RNG.normal(size=50)
SAMPLE = Sample(X, Y, np.ones(50), "absolute")
TEMPLATES = [(1, template) for template in templates.FACTORS] + [
    (0, template) for template in templates.TERMS
]


@pytest.mark.parametrize(("place", "template"), TEMPLATES)
def test_a_form_means_the_same_in_the_kernel_written_out_and_rewritten(place, template):
    grower = Grower(SAMPLE, np.ones(3, bool), np.random.RandomState(0))
    growth, fitter = grower.attach(Form.constant(3), place, template), Fitter(SAMPLE)
    for start in range(3):
        form = growth.starts.form(growth.form, start)
        held = np.zeros(form.values.shape, bool)
        ((loss, sigma),) = fitter.improve(form, Starts.of(form), held, SAMPLE.views[0], 0)
        predicted = written(form, SAMPLE, PRIMITIVES).evaluate(X.T)
        if not np.abs(predicted).max() < 1e20:
            continue
        densities = t.logpdf((Y - predicted) / SAMPLE.unit, DEGREES, scale=sigma)
        assert loss == pytest.approx(-(densities - t.logpdf(0, DEGREES)).sum(), rel=1e-7)
        other = cheapest(form, SAMPLE, Prices(SAMPLE, PRIMITIVES))
        rewritten = written(other, SAMPLE, PRIMITIVES).evaluate(X.T)
        np.testing.assert_allclose(rewritten, predicted, rtol=1e-7, atol=1e-9)
