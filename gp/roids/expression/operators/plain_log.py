"""The natural logarithm of an x that is positive throughout the data, and so needs no `abs`."""

import numpy as np

from roids.expression.definition import Operator

OPERATOR = Operator(
    name="plain_log",
    opcode=16,
    arity=1,
    numpy=np.log,
    derivatives=(lambda x, r: 1 / x,),
    written=lambda n, x: n.call("log", x),
    variant_of="log",
)
