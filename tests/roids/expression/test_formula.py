import numpy as np
import pytest

from roids.expression.formula import slopes_of
from roids.expression.operators import CONSTANT, OPERATORS
from roids.expression.trees import Tree, tree_of


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=lambda each: each.name)
def test_an_operators_derivatives_equal_finite_differences(operator):
    tree = tree_of([(operator.opcode, 0), (CONSTANT, 0.7), (CONSTANT, 1.3)][: 1 + operator.arity])
    places, columns = [[1], [2]][: operator.arity], np.zeros((1, 1))
    for (at,), slope in zip(places, slopes_of(tree, places, columns)[0], strict=True):
        step = 1e-6 * (np.arange(len(tree.ops)) == at)
        above, below = (Tree(tree.ops, tree.values + by).evaluate(columns) for by in (step, -step))
        assert slope == pytest.approx((above - below).item() / 2e-6, 1e-6)
