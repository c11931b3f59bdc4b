"""What a file in `operators/` says about its operator."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

Lanes: TypeAlias = Any  # As in `roids.compiled.lanes`, which needs Numba.


class OnLanes(NamedTuple):
    """An operator for compiled code, as plain functions that Numba can compile."""

    value: Callable[..., Lanes]  # (operands)
    # (operands, result): the derivative, or with two operands a pair of them.
    slope: Callable[..., Any]
    # A unary operator's `value` may hold only while |x| is under `reach`. `scalar` has no limit.
    reach: float = math.inf
    scalar: Callable[[float], float] | None = None


@dataclass(frozen=True, kw_only=True)
class Operator:
    name: str  # In settings and saved models.
    opcode: int  # In checkpoints, so it never changes. A new operator takes the next free one.
    arity: int  # 1 or 2.
    numpy: Callable[..., Any]  # (operands): the reference, which gives all reported values.
    derivatives: tuple[Callable[..., Any], ...]  # By each operand, from (operands, result).
    written: Callable[..., Any]  # (a Notation, operands)
    # Called only when a search starts, so that a model predicts and exports without Numba.
    # Without it, the operator is never evolved, but only written into formulas that were found.
    on_lanes: Callable[[], OnLanes] | None = None
    variant_of: str | None = None  # The primitive that allows it, if it is not one itself.
    is_primitive: bool = True  # Whether `gp.primitives` may name it.
    is_odd: bool = False  # Whether it is unary, and f(−x) = −f(x).
    is_even: bool = False  # Whether it is unary, and f(−x) = f(x).
