"""x / y, unprotected."""

import numpy as np

from roids.expression.definition import Lanes, OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.lanes import negative

    def slopes(x: Lanes, y: Lanes, result: Lanes) -> tuple[Lanes, Lanes]:
        inverse = 1.0 / y
        return inverse, negative(result) * inverse

    return OnLanes(value=lambda x, y: x / y, slope=slopes)


OPERATOR = Operator(
    name="divide",
    opcode=9,
    arity=2,
    numpy=np.divide,
    derivatives=(lambda x, y, r: np.divide(1, y), lambda x, y, r: -r / y),
    written=lambda n, x, y: n.over(x, y),
    on_lanes=_on_lanes,
)
