"""The exponential."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.exponentials import exponential

    return OnLanes(value=lambda x: exponential(x), slope=lambda x, result: result)


OPERATOR = Operator(
    name="exp",
    opcode=10,
    arity=1,
    numpy=np.exp,
    derivatives=(lambda x, r: r,),
    written=lambda n, x: n.call("exp", x),
    on_lanes=_on_lanes,
)
