"""x to the power y, unprotected. Only the law finder writes it."""

import numpy as np

from roids.expression.definition import Operator

OPERATOR = Operator(
    name="power",
    opcode=18,
    arity=2,
    numpy=np.power,
    derivatives=(lambda x, y, r: y * r / x, lambda x, y, r: r * np.log(x)),
    written=lambda n, x, y: n.power(x, y),
)
