"""The analytic quotient x / √(1 + y²): a division without poles."""

import numpy as np

from roids.expression.definition import Lanes, OnLanes, Operator


def _on_lanes() -> OnLanes:
    from roids.compiled.lanes import negative, sqrt

    def slopes(x: Lanes, y: Lanes, result: Lanes) -> tuple[Lanes, Lanes]:
        inverse = 1.0 / sqrt(1.0 + y * y)
        return inverse, negative(result) * y * inverse * inverse

    return OnLanes(value=lambda x, y: x / sqrt(1.0 + y * y), slope=slopes)


OPERATOR = Operator(
    name="aq",
    opcode=5,
    arity=2,
    numpy=lambda x, y: x / np.sqrt(1 + y * y),
    derivatives=(lambda x, y, r: 1 / np.hypot(1, y), lambda x, y, r: -r * y / (1 + y * y)),
    written=lambda n, x, y: n.over(x, n.root(n.plus(n.number(1), n.squared(y))), may_be_zero=False),
    on_lanes=_on_lanes,
)
