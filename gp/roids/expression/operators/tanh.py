"""The hyperbolic tangent."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.exponentials import hyperbolic_tangent

    return OnLanes(
        value=lambda x: hyperbolic_tangent(x), slope=lambda x, result: 1.0 - result * result
    )


OPERATOR = Operator(
    name="tanh",
    opcode=15,
    arity=1,
    numpy=np.tanh,
    derivatives=(lambda x, r: 1 - r * r,),
    written=lambda n, x: n.call("tanh", x),
    on_lanes=_on_lanes,
    is_odd=True,
)
