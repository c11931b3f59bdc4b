"""Moving minus signs outwards, where they cancel or turn a sum into a difference."""

from roids.expression.operators import (
    ADD,
    CONSTANT,
    DIVIDE,
    MULTIPLY,
    NEGATE,
    OPERATORS,
    QUOTIENT,
    SUBTRACT,
)
from roids.expression.trees import Tree, tree_of

_Nodes = list[tuple[int, float]]
_Signed = tuple[bool, _Nodes]  # Whether the nodes are still to be negated.


def with_fewest_signs(tree: Tree) -> Tree:
    def leaf(op: int, value: float) -> _Signed:
        return value < 0, [(op, abs(value))]

    return tree_of(_settled(tree.fold(leaf, _applied)))


def _applied(op: int, operands: list[_Signed]) -> _Signed:
    (is_negative, first), (last_is_negative, last) = operands[0], operands[-1]
    head = (op, 0.0)
    if op == NEGATE:
        return not is_negative, first
    if op in (MULTIPLY, DIVIDE, QUOTIENT):
        return is_negative ^ (last_is_negative and op != QUOTIENT), [head, *first, *last]
    if op in (ADD, SUBTRACT):
        if is_negative == (last_is_negative ^ (op == SUBTRACT)):
            return is_negative, [(ADD, 0.0), *first, *last]
        return False, [(SUBTRACT, 0.0), *(last + first if is_negative else first + last)]
    if OPERATORS[op].is_even or OPERATORS[op].is_odd:
        return is_negative and OPERATORS[op].is_odd, [head, *first]
    return False, [head, *(node for operand in operands for node in _settled(operand))]


def _settled(signed: _Signed) -> _Nodes:
    """The sign goes to the far left, where it needs no brackets."""
    is_negative, nodes = signed
    if not is_negative:
        return nodes
    depth = 0
    while nodes[depth][0] in (ADD, MULTIPLY, DIVIDE, QUOTIENT):
        if nodes[depth][0] == ADD and depth and nodes[depth - 1][0] != ADD:
            break
        depth += 1
    heads = [(SUBTRACT if op == ADD else op, 0.0) for op, _ in nodes[:depth]]
    if nodes[depth][0] == CONSTANT:
        return [*heads, (CONSTANT, -nodes[depth][1]), *nodes[depth + 1 :]]
    return [*heads, (NEGATE, 0.0), *nodes[depth:]]
