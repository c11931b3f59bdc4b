from xml.etree import ElementTree

import numpy as np
import pytest

from roids.data.split import split
from roids.data.table import Table
from roids.expression.model import Model
from roids.expression.operators import CONSTANT, DIVIDE, MULTIPLY, VARIABLE
from roids.expression.trees import tree_of
from roids.report.assessment import assess
from roids.report.pages.fit_picture import fit_picture
from roids.search.fitting.fit import with_uncertainty

X, ONE = (VARIABLE, 0), (CONSTANT, 1.0)
STEPS, DECADES = np.linspace(-1, 1, 21), np.geomspace(1e-6, 1e6, 21)
SCATTER = 1 + 0.1 * np.sin(np.arange(21) ** 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("nodes", "x", "y", "tick"),
    [
        pytest.param([(MULTIPLY, 0), ONE, X], DECADES, DECADES * SCATTER, "10⁻⁶", id="decades"),
        pytest.param([(DIVIDE, 0), ONE, X], STEPS, STEPS * SCATTER, "−1.0", id="a pole"),
        pytest.param([ONE], STEPS, np.ones(21), "−1.0", id="one value"),
    ],
)
def test_an_awkward_fit_has_named_axes_with_plain_numbers(nodes, x, y, tick):
    data = split(Table.from_arrays(x[:, None], y, feature_names=["dose"]), 0)
    model = with_uncertainty(Model(tree_of(nodes), ("dose",)), data, "auto")
    svg = fit_picture(assess(model, data), "growth", "svg")
    assert {"dose", "growth", tick} <= set(ElementTree.fromstring(svg).itertext())
    assert b"$" not in svg
