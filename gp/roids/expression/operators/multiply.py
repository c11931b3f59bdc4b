"""x · y."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:

    return OnLanes(value=lambda x, y: x * y, slope=lambda x, y, result: (y, x))


OPERATOR = Operator(
    name="multiply",
    opcode=4,
    arity=2,
    numpy=np.multiply,
    derivatives=(lambda x, y, r: y, lambda x, y, r: x),
    written=lambda n, x, y: n.times(x, y),
    on_lanes=_on_lanes,
)
