"""The operator table for compiled code: functions that pick an operator by its opcode."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from roids.compiled.jit import inlined, ir_inlined
from roids.compiled.lanes import Lanes, absolute, where
from roids.expression.definition import OnLanes
from roids.expression.operators import OPERATORS

Function = Callable[..., Any]


def by_opcode(branch_for: Callable[[OnLanes, int], Function]) -> Function:
    """A function `(op, ...)` for compiled code, which passes the rest on to that operator's branch.

    `branch_for(operator, arity)` gives a plain function, with the same parameters for every
    operator. An opcode that is not an operator's raises ValueError.
    """
    branches = {
        op: branch_for(_callable(each.on_lanes()), each.arity)
        for op, each in OPERATORS.items()
        if each.on_lanes
    }
    parameters = ", ".join(inspect.signature(next(iter(branches.values()))).parameters)
    # Numba can't index a table of functions and still inline them, so the chain is written out.
    # LLVM makes one jump of it.
    source = [
        f"def dispatch(op, {parameters}):",
        *(f"    if op == {op}: return branch_{op}({parameters})" for op in branches),
        "    raise ValueError('unknown opcode')",
    ]
    scope: dict[str, Any] = {f"branch_{op}": ir_inlined(branch) for op, branch in branches.items()}
    scope["__name__"] = branch_for.__module__
    exec("\n".join(source), scope)
    dispatch: Function = scope["dispatch"]
    dispatch.__qualname__ = branch_for.__qualname__
    return inlined(dispatch)


def _callable(operator: OnLanes) -> OnLanes:
    return operator._replace(value=ir_inlined(operator.value), slope=ir_inlined(operator.slope))


def _value(operator: OnLanes, arity: int) -> Function:
    value, reach = operator.value, operator.reach
    if operator.scalar:
        return lambda x, y: where(absolute(x) < reach, value(x), np.nan)
    return (lambda x, y: value(x, y)) if arity == 2 else (lambda x, y: value(x))


def _slopes(operator: OnLanes, arity: int) -> Function:
    slope = operator.slope

    def of_unary(x: Lanes, y: Lanes, result: Lanes) -> tuple[Lanes, Lanes]:
        only = slope(x, result)
        return only, only

    return (lambda x, y, result: slope(x, y, result)) if arity == 2 else of_unary


# (op, x, y): the result, or NaN past the operator's reach. A unary operator ignores y.
operate = by_opcode(_value)
# (op, x, y, result): the derivatives by the first operand and by the last.
slopes = by_opcode(_slopes)
