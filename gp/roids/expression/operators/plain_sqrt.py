"""The square root of an x that is never negative in the data, and so needs no `abs`."""

import numpy as np

from roids.expression.definition import Operator

OPERATOR = Operator(
    name="plain_sqrt",
    opcode=17,
    arity=1,
    numpy=np.sqrt,
    derivatives=(lambda x, r: 0.5 / r,),
    written=lambda n, x: n.root(x),
    variant_of="sqrt",
)
