"""The cosine."""

import math

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.lanes import negative
    from roids.compiled.trigonometry import LARGEST_ARGUMENT, cosine, sine

    return OnLanes(
        value=lambda x: cosine(x),
        slope=lambda x, result: negative(sine(x)),
        reach=LARGEST_ARGUMENT,
        scalar=math.cos,
    )


OPERATOR = Operator(
    name="cos",
    opcode=7,
    arity=1,
    numpy=np.cos,
    derivatives=(lambda x, r: -np.sin(x),),
    written=lambda n, x: n.call("cos", x),
    on_lanes=_on_lanes,
    is_even=True,
)
