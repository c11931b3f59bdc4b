"""The larger of two, for formulas with a knee."""

import numpy as np

from roids.expression.definition import Operator

OPERATOR = Operator(
    name="maximum",
    opcode=21,
    arity=2,
    numpy=np.maximum,
    derivatives=(lambda x, y, r: 1.0 * (r == x), lambda x, y, r: 1.0 * (r != x)),
    written=lambda n, x, y: n.call("max", x, y, python="maximum", c="fmax", sympy="Max"),
    is_primitive=False,
)
