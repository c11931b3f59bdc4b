"""The sine."""

import math

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.trigonometry import LARGEST_ARGUMENT, cosine, sine

    return OnLanes(
        value=lambda x: sine(x),
        slope=lambda x, result: cosine(x),
        reach=LARGEST_ARGUMENT,
        scalar=math.sin,
    )


OPERATOR = Operator(
    name="sin",
    opcode=6,
    arity=1,
    numpy=np.sin,
    derivatives=(lambda x, r: np.cos(x),),
    written=lambda n, x: n.call("sin", x),
    on_lanes=_on_lanes,
    is_odd=True,
)
