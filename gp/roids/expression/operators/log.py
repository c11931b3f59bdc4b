"""The natural logarithm of |x|."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.exponentials import logarithm
    from roids.compiled.lanes import absolute

    return OnLanes(value=lambda x: logarithm(absolute(x)), slope=lambda x, result: 1.0 / x)


OPERATOR = Operator(
    name="log",
    opcode=11,
    arity=1,
    numpy=lambda x: np.log(np.abs(x)),
    derivatives=(lambda x, r: 1 / x,),
    written=lambda n, x: n.call("log", n.magnitude(x)),
    on_lanes=_on_lanes,
    is_even=True,
)
