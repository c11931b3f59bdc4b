"""Random trees and variation, with the distributions of DEAP's operators.

`first_generation` is genHalfAndHalf. `vary` is varAnd with cxOnePoint and
mutUniform (growing genFull), each under staticLimit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, int64, kernel
from roids.compiled.splitmix import below, uniform
from roids.expression.operators import ARITY, CONSTANT, VARIABLE
from roids.search.paper.compiled.graph import STACK_SIZE, Graph, intern, intern_prefix
from roids.search.paper.recipe import (
    DEEPEST_INITIAL_TREE,
    DEEPEST_MUTATION,
    FULL_TREE_RATE,
    RANDOM_CONSTANTS,
)

LARGEST_INITIAL_TREE = 2 ** (DEEPEST_INITIAL_TREE + 1) - 1
_LARGEST_MUTATION: int = 2 ** (DEEPEST_MUTATION + 1) - 1


class Breeder(NamedTuple):
    """The recipe, the random state, and scratch space."""

    operations: NDArray[np.int64]
    n_features: int
    max_size: int
    max_depth: int
    crossover_rate: float
    mutation_rate: float
    random: NDArray[np.uint64]  # (1,)
    ops: NDArray[np.uint8]  # A random tree in prefix order.
    values: NDArray[np.float64]
    paths: NDArray[np.int64]  # (2, STACK_SIZE): 2 × node + side, for each step down a tree.


def scratch_space() -> tuple[NDArray[np.uint8], NDArray[np.float64], NDArray[np.int64]]:
    return (
        np.empty(LARGEST_INITIAL_TREE, np.uint8),
        np.empty(LARGEST_INITIAL_TREE),
        np.empty((2, STACK_SIZE), np.int64),
    )


def most_new_nodes(population_size: int, max_depth: int) -> int:
    """What one `vary` can add to the graph: for each child, two paths and a mutation."""
    return population_size * (2 * max_depth + _LARGEST_MUTATION)


@kernel
def first_generation(graph: Graph, breeder: Breeder, roots: NDArray[np.int64]) -> None:
    member = 0
    while member < len(roots):
        full = uniform(breeder.random) < FULL_TREE_RATE
        height = below(breeder.random, min(DEEPEST_INITIAL_TREE, breeder.max_depth) + 1)
        size = _draw_tree(breeder, height, full)
        if size <= breeder.max_size:
            roots[member] = _intern_drawn(graph, breeder, size)
            member += 1


@kernel
def vary(graph: Graph, breeder: Breeder, children: NDArray[np.int64]) -> None:
    """`children` comes with the roots of the parents."""
    for child in range(1, len(children), 2):
        if uniform(breeder.random) < breeder.crossover_rate:
            _cross(graph, breeder, children[child - 1 : child + 1])
    for child in range(len(children)):
        if uniform(breeder.random) < breeder.mutation_rate:
            children[child] = _mutated(graph, breeder, children[child])


@inlined
def _cross(graph: Graph, breeder: Breeder, pair: NDArray[np.int64]) -> None:
    """Swap a random subtree of each, never the whole tree."""
    nodes, parents = graph.nodes, (pair[0], pair[1])
    sizes = nodes[parents[0]]["size"], nodes[parents[1]]["size"]
    if min(sizes[0], sizes[1]) < 2:
        return
    cuts = (
        _descend(nodes, parents[0], 1 + below(breeder.random, sizes[0] - 1), breeder.paths[0]),
        _descend(nodes, parents[1], 1 + below(breeder.random, sizes[1] - 1), breeder.paths[1]),
    )
    for side in range(2):
        (removed, depth), (added, _) = cuts[side], cuts[1 - side]
        if _fits(nodes, breeder, parents[side], removed, added, depth):
            pair[side] = _grafted(graph, breeder.paths[side], depth, added)
        else:
            pair[side] = parents[below(breeder.random, 2)]


@inlined
def _mutated(graph: Graph, breeder: Breeder, root: int) -> int:
    """Replace a random subtree, perhaps the whole tree, by a new one."""
    nodes, path = graph.nodes, breeder.paths[1]
    removed, depth = _descend(nodes, root, below(breeder.random, nodes[root]["size"]), path)
    size = _draw_tree(breeder, below(breeder.random, DEEPEST_MUTATION + 1), True)
    added = _intern_drawn(graph, breeder, size)
    if _fits(nodes, breeder, root, removed, added, depth):
        return _grafted(graph, path, depth, added)
    return root


@inlined
def _fits(
    nodes: NDArray[np.void], breeder: Breeder, root: int, removed: int, added: int, depth: int
) -> bool:
    size = nodes[root]["size"] - nodes[removed]["size"] + nodes[added]["size"]
    return bool(size <= breeder.max_size and depth + nodes[added]["height"] <= breeder.max_depth)


@inlined
def _descend(
    nodes: NDArray[np.void], root: int, index: int, path: NDArray[np.int64]
) -> tuple[int, int]:
    """The subtree at `index` in prefix order, and its depth. Notes the way in `path`."""
    position, depth = root, 0
    while index:
        left, right = int64(nodes[position]["left"]), int64(nodes[position]["right"])
        side = int64(index > nodes[left]["size"])
        path[depth] = 2 * position + side
        depth += 1
        index -= 1 + side * nodes[left]["size"]
        position = left + side * (right - left)
    return position, depth


@inlined
def _grafted(graph: Graph, path: NDArray[np.int64], depth: int, subtree: int) -> int:
    """The root of the tree that has `subtree` at the end of `path`."""
    for level in range(depth - 1, -1, -1):
        node, side = graph.nodes[path[level] >> 1], path[level] & 1
        left = subtree + side * (node["left"] - subtree)
        right = node["right"] + side * (subtree - node["right"])
        subtree = intern(graph, int64(node["op"]), left, right, 0.0)
    return subtree


@inlined
def _draw_tree(breeder: Breeder, height: int, full: bool) -> int:
    """Write a random tree into the breeder's `ops` and `values`. Gives its size."""
    n_leaves = breeder.n_features + 1  # The random constant counts as one kind of leaf.
    leaf_share = n_leaves / (n_leaves + len(breeder.operations))
    depths = breeder.paths[0]
    depths[0], pending, size = 0, 1, 0
    while pending:
        pending -= 1
        depth = depths[pending]
        if depth == height or (not full and uniform(breeder.random) < leaf_share):
            op, value = VARIABLE, float(below(breeder.random, n_leaves))
            if value == breeder.n_features:
                op, value = CONSTANT, RANDOM_CONSTANTS[below(breeder.random, len(RANDOM_CONSTANTS))]
        else:
            op, value = breeder.operations[below(breeder.random, len(breeder.operations))], 0.0
        breeder.ops[size], breeder.values[size] = op, value
        size += 1
        for _ in range(ARITY[op]):
            depths[pending] = depth + 1
            pending += 1
    return size


@inlined
def _intern_drawn(graph: Graph, breeder: Breeder, size: int) -> int:
    return intern_prefix(graph, breeder.ops[:size], breeder.values[:size], breeder.paths[0])
