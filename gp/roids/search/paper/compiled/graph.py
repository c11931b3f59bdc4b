"""A whole population as one graph, in which every distinct subtree is stored once.

A child differs from its parents only along one path from the root, and selection leaves few
ancestors, so a population has far fewer distinct subtrees than nodes. Variation copies only
that path, and each distinct subtree is evaluated once.

A node never changes, and is known by its position in `nodes`. Position 0 is NOTHING, the operand
that a leaf or a unary operation lacks. `table` is an open-addressing hash set of the positions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, int64, kernel, routine
from roids.compiled.lanes import splat, total
from roids.compiled.splitmix import output
from roids.expression.definition import OnLanes
from roids.expression.dispatch import Function, by_opcode
from roids.expression.operators import ARITY, VARIABLE, check_opcode
from roids.expression.trees import Forest

NOTHING = 0
NODE = np.dtype(
    [
        ("value", np.float64),  # A variable's column, or the value of a subtree without variables.
        ("left", np.uint32),
        ("right", np.uint32),
        ("size", np.int32),
        ("op", np.uint8),
        ("height", np.int8),
        ("varies", np.bool_),  # Whether the subtree has a variable.
    ],
    align=True,
)
# A walk down a tree, whose height fits a byte, leaves at most two entries behind at each level.
STACK_SIZE = 512


class Graph(NamedTuple):
    nodes: NDArray[np.void]
    table: NDArray[np.uint32]
    n_nodes: NDArray[np.int64]  # (1,)


def empty_graph(capacity: int) -> Graph:
    nodes = np.empty(capacity + 1, NODE)
    nodes[NOTHING] = (0.0, NOTHING, NOTHING, 0, 0, -1, False)
    table = np.zeros(1 << (2 * capacity).bit_length(), np.uint32)
    return Graph(nodes, table, np.ones(1, np.int64))


def graph_of(forest: Forest) -> tuple[Graph, NDArray[np.int64]]:
    """The forest's graph, and each tree's root."""
    check_opcode(int(forest.ops.max(initial=0)))
    graph = empty_graph(len(forest.ops))
    roots = np.empty(len(forest.sizes), np.int64)
    _intern_forest(graph, forest, roots, np.empty(STACK_SIZE, np.int64))
    return graph, roots


def forest_at(graph: Graph, roots: NDArray[np.int64]) -> Forest:
    sizes = graph.nodes["size"][roots].astype(np.int64)
    forest = Forest(np.empty(sizes.sum(), np.uint8), np.empty(sizes.sum()), sizes)
    _flatten(graph.nodes, roots, forest, np.empty(STACK_SIZE, np.int64))
    return forest


def compacted(graph: Graph, roots: NDArray[np.int64], spare: int) -> Graph:
    """Only what `roots` reach, with room for `spare` more nodes. Renumbers `roots` in place."""
    positions = np.zeros(graph.n_nodes[0], np.uint32)
    fresh = empty_graph(_mark(graph.nodes, roots, positions) + spare)
    _copy_marked(graph.nodes, positions, fresh)
    roots[:] = positions[roots]
    return fresh


@inlined
def intern(graph: Graph, op: int, left: int, right: int, value: float) -> int:
    """The position of this node, added if it is new. `value` is 0 unless it is a leaf."""
    nodes, last = graph.nodes, np.uint64(len(graph.table) - 1)
    operands = np.uint64(left) << np.uint64(32) | np.uint64(right)
    bucket = output(operands ^ np.float64(value).view(np.uint64), op) & last
    while graph.table[bucket] != NOTHING:
        known = nodes[graph.table[bucket]]
        same = (known["op"] == op) & (known["left"] == left) & (known["right"] == right)
        if same and (left != NOTHING or known["value"] == value):
            return int64(graph.table[bucket])
        bucket = (bucket + np.uint64(1)) & last

    position: int = graph.n_nodes[0]
    graph.n_nodes[0] += 1
    graph.table[bucket] = position
    node, first, second = nodes[position], nodes[left], nodes[right]
    node["op"], node["left"], node["right"], node["value"] = op, left, right, value
    node["size"] = 1 + first["size"] + second["size"]
    node["height"] = 1 + max(first["height"], second["height"])
    node["varies"] = (op == VARIABLE) | first["varies"] | second["varies"]
    if not node["varies"] and left != NOTHING:
        node["value"] = _folded(op, first["value"], second["value"])
    return position


@inlined
def intern_prefix(
    graph: Graph, ops: NDArray[np.uint8], values: NDArray[np.float64], stack: NDArray[np.int64]
) -> int:
    """The root of a tree given in prefix order."""
    height = 0
    for position in range(len(ops) - 1, -1, -1):
        arity = ARITY[ops[position]]
        left = stack[height - 1] if arity >= 1 else NOTHING
        right = stack[height - 2] if arity == 2 else NOTHING
        height -= arity
        stack[height] = intern(graph, int64(ops[position]), left, right, values[position])
        height += 1
    return int(stack[0])


def _on_scalars(operator: OnLanes, arity: int) -> Function:
    value, scalar = operator.value, operator.scalar
    if scalar:
        return lambda x, y: scalar(x)
    if arity == 2:
        return lambda x, y: total(value(splat(x, 1), splat(y, 1)))
    return lambda x, y: total(value(splat(x, 1)))


_operate = by_opcode(_on_scalars)


@routine
def _folded(op: int, first: float, second: float) -> float:
    """A call of its own, since `intern` is inlined in many places and seldom needs it."""
    return float(_operate(op, first, second))


@kernel
def _intern_forest(
    graph: Graph, forest: Forest, roots: NDArray[np.int64], stack: NDArray[np.int64]
) -> None:
    start = 0
    for member in range(len(roots)):
        stop = start + forest.sizes[member]
        roots[member] = intern_prefix(
            graph, forest.ops[start:stop], forest.values[start:stop], stack
        )
        start = stop


@kernel
def _flatten(
    nodes: NDArray[np.void], roots: NDArray[np.int64], forest: Forest, stack: NDArray[np.int64]
) -> None:
    position = 0
    for member in range(len(roots)):
        stack[0], height = roots[member], 1
        while height:
            height -= 1
            node = nodes[stack[height]]
            forest.ops[position] = node["op"]
            forest.values[position] = node["value"] if node["left"] == NOTHING else 0.0
            position += 1
            for operand in (node["right"], node["left"]):
                stack[height] = operand
                height += operand != NOTHING


@kernel
def _mark(nodes: NDArray[np.void], roots: NDArray[np.int64], marks: NDArray[np.uint32]) -> int:
    """Mark and count what `roots` reach. Operands always come before their users."""
    for member in range(len(roots)):
        marks[roots[member]] = 1
    count = 0
    for position in range(len(marks) - 1, NOTHING, -1):
        marks[nodes[position]["left"]] |= marks[position]
        marks[nodes[position]["right"]] |= marks[position]
        count += marks[position]
    marks[NOTHING] = NOTHING
    return count


@kernel
def _copy_marked(nodes: NDArray[np.void], positions: NDArray[np.uint32], fresh: Graph) -> None:
    """Replace each mark in `positions` by the node's position in `fresh`."""
    for position in range(1, len(positions)):
        if positions[position]:
            node = nodes[position]
            left, right = int64(positions[node["left"]]), int64(positions[node["right"]])
            value = node["value"] if left == NOTHING else 0.0
            positions[position] = intern(fresh, int64(node["op"]), left, right, value)
