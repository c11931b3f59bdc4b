"""|x|."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.lanes import absolute, where

    return OnLanes(value=lambda x: absolute(x), slope=lambda x, result: where(x < 0.0, -1.0, 1.0))


OPERATOR = Operator(
    name="abs",
    opcode=14,
    arity=1,
    numpy=np.abs,
    derivatives=(lambda x, r: np.sign(x),),
    written=lambda n, x: n.magnitude(x),
    on_lanes=_on_lanes,
    is_even=True,
)
