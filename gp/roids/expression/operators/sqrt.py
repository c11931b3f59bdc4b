"""The square root of |x|."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.lanes import absolute, sqrt, where

    return OnLanes(
        value=lambda x: sqrt(absolute(x)),
        slope=lambda x, result: where(x == 0.0, 0.0, 0.5 * result / x),
    )


OPERATOR = Operator(
    name="sqrt",
    opcode=12,
    arity=1,
    numpy=lambda x: np.sqrt(np.abs(x)),
    derivatives=(lambda x, r: 0.5 * r / x,),
    written=lambda n, x: n.root(n.magnitude(x)),
    on_lanes=_on_lanes,
    is_even=True,
)
