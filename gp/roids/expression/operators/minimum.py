"""The smaller of two, for formulas with a knee."""

import numpy as np

from roids.expression.definition import Operator

OPERATOR = Operator(
    name="minimum",
    opcode=20,
    arity=2,
    numpy=np.minimum,
    derivatives=(lambda x, y, r: 1.0 * (r == x), lambda x, y, r: 1.0 * (r != x)),
    written=lambda n, x, y: n.call("min", x, y, python="minimum", c="fmin", sympy="Min"),
    is_primitive=False,
)
