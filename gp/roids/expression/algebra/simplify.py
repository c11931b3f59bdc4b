"""Removing what evolution leaves in a tree to no effect."""

import numpy as np

from roids.expression.operators import (
    ADD,
    CONSTANT,
    DIVIDE,
    MULTIPLY,
    NEGATE,
    OPERATORS,
    POWER,
    QUOTIENT,
    SQUARE,
    SUBTRACT,
)
from roids.expression.trees import Tree, tree_of

_Nodes = list[tuple[int, float]]
_ZERO, _ONE, _MINUS_ONE = ([(CONSTANT, value)] for value in (0.0, 1.0, -1.0))


def simplified(tree: Tree) -> Tree:
    """It gives the very same floats, wherever all parts of `tree` are finite."""
    with np.errstate(all="ignore"):
        return tree_of(tree.fold(lambda op, value: [(op, value)], _rewritten))


def _rewritten(op: int, operands: list[_Nodes]) -> _Nodes:
    first, last = operands[0], operands[-1]
    if first[0][0] == last[0][0] == CONSTANT:
        value = float(OPERATORS[op].numpy(*(operand[0][1] for operand in operands)))
        if np.isfinite(value):
            return [(CONSTANT, value)]
    if op in (ADD, SUBTRACT):
        shorter = _sum(op, first, last)
    elif op in (MULTIPLY, DIVIDE, QUOTIENT):
        shorter = _product(op, first, last)
    elif op == POWER and last in (_ZERO, _ONE):
        shorter = first if last == _ONE else _ONE
    elif first[0][0] == NEGATE and op == NEGATE:
        shorter = first[1:]
    elif first[0][0] == NEGATE and OPERATORS[op].is_even:
        shorter = [(op, 0.0), *first[1:]]
    else:
        shorter = None
    return shorter or [(op, 0.0), *(node for operand in operands for node in operand)]


def _sum(op: int, first: _Nodes, last: _Nodes) -> _Nodes | None:
    if last == _ZERO:
        return first
    if first == _ZERO:
        return last if op == ADD else _rewritten(NEGATE, [last])
    if first == last:
        return _ZERO if op == SUBTRACT else [(MULTIPLY, 0.0), (CONSTANT, 2.0), *first]
    if last[0][0] == NEGATE or (last[0][0] == CONSTANT and last[0][1] < 0):
        return _rewritten(SUBTRACT if op == ADD else ADD, [first, _rewritten(NEGATE, [last])])
    return None


def _product(op: int, first: _Nodes, last: _Nodes) -> _Nodes | None:
    if first == _ZERO and op != DIVIDE:
        return _ZERO
    if op == QUOTIENT:
        if last[0][0] == CONSTANT:
            return _rewritten(
                DIVIDE, [first, [(CONSTANT, float(np.sqrt(1 + last[0][1] * last[0][1])))]]
            )
        return [(op, 0.0), *first, *last[1:]] if last[0][0] == NEGATE else None
    if last in (_ONE, _MINUS_ONE):
        return first if last == _ONE else _rewritten(NEGATE, [first])
    if op == MULTIPLY and (first in (_ONE, _MINUS_ONE) or last == _ZERO):
        return _product(op, last, first)
    return [(SQUARE, 0.0), *first] if op == MULTIPLY and first == last else None
