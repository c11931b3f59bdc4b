"""x + y."""

import numpy as np

from roids.expression.definition import OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.lanes import filled

    return OnLanes(
        value=lambda x, y: x + y, slope=lambda x, y, result: (filled(x, 1.0), filled(x, 1.0))
    )


OPERATOR = Operator(
    name="add",
    opcode=2,
    arity=2,
    numpy=np.add,
    derivatives=(lambda x, y, r: 1.0, lambda x, y, r: 1.0),
    written=lambda n, x, y: n.plus(x, y),
    on_lanes=_on_lanes,
)
