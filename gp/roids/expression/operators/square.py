"""x²."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:

    return OnLanes(value=lambda x: x * x, slope=lambda x, result: x + x)


OPERATOR = Operator(
    name="square",
    opcode=13,
    arity=1,
    numpy=np.square,
    derivatives=(lambda x, r: 2 * x,),
    written=lambda n, x: n.squared(x),
    on_lanes=_on_lanes,
    is_even=True,
)
