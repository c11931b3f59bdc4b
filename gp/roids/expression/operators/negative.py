"""−x."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.lanes import filled, negative

    return OnLanes(value=lambda x: negative(x), slope=lambda x, result: filled(x, -1.0))


OPERATOR = Operator(
    name="negative",
    opcode=8,
    arity=1,
    numpy=np.negative,
    derivatives=(lambda x, r: -1.0,),
    written=lambda n, x: n.negated(x),
    on_lanes=_on_lanes,
)
