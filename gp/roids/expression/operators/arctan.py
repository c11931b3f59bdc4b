"""The inverse tangent, for formulas that users write."""

import numpy as np

from roids.expression.definition import Operator

OPERATOR = Operator(
    name="arctan",
    opcode=19,
    arity=1,
    numpy=np.arctan,
    derivatives=(lambda x, r: 1 / (1 + x * x),),
    written=lambda n, x: n.call("arctan", x, c="atan", sympy="atan", spreadsheet="atan"),
    is_primitive=False,
    is_odd=True,
)
