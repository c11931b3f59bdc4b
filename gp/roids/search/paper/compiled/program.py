"""Turning some roots of the graph into a straight program that computes each subtree once.

An instruction writes one *slot*, which holds a value for each case of a block. A slot is used again
as soon as its last reader has run, so that the slots in use stay in the cache.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, kernel
from roids.expression.operators import CONSTANT
from roids.search.paper.compiled.graph import NOTHING, STACK_SIZE, Graph

# Compare slot `first` with the target, for the member `target`.
SCORE = 255
INSTRUCTION = np.dtype(
    [
        ("op", np.uint32),
        ("target", np.uint32),
        ("first", np.uint32),  # For a variable or a constant, its node in the graph.
        ("second", np.uint32),
    ]
)


class Program(NamedTuple):
    instructions: NDArray[np.void]
    n_slots: int
    twins: NDArray[np.int64]  # For each member, the first with the same tree: only that is scored.


class Assembler:
    """Keeps its scratch space, which is as large as the graph, from one program to the next."""

    def __init__(self, graph: Graph, most_members: int) -> None:
        self._nodes = graph.nodes
        self._readers = np.zeros(len(graph.nodes), np.int32)  # All 0 between programs.
        self._slots = np.zeros(len(graph.nodes), np.uint32)
        self._stack = np.empty(max(STACK_SIZE, len(graph.nodes)), np.int64)
        self._instructions = np.empty(len(graph.nodes) + most_members, INSTRUCTION)

    def assemble(self, roots: NDArray[np.int64]) -> Program:
        """The program holds until the next call."""
        twins = np.empty(len(roots), np.int64)
        length, n_slots = _assemble(
            self._nodes, roots, twins, self._instructions, self._readers, self._slots, self._stack
        )
        return Program(self._instructions[:length], n_slots, twins)


@kernel
def _assemble(
    nodes: NDArray[np.void],
    roots: NDArray[np.int64],
    twins: NDArray[np.int64],
    instructions: NDArray[np.void],
    readers: NDArray[np.int32],
    slots: NDArray[np.uint32],
    stack: NDArray[np.int64],
) -> tuple[int, int]:
    length = 0
    for member in range(len(roots)):
        root = roots[member]
        # Until slots are given out, a root's entry names the member that had it first.
        if not (slots[root] < member and roots[slots[root]] == root):
            slots[root] = member
            length = _list_new_subtrees(nodes, root, instructions, length, readers, stack)
            _write(instructions[length], SCORE, member, root, NOTHING)
            length += 1
        twins[member] = slots[root]
    return length, _give_out_slots(instructions[:length], readers, slots, stack)


@inlined
def _list_new_subtrees(
    nodes: NDArray[np.void],
    root: int,
    instructions: NDArray[np.void],
    length: int,
    readers: NDArray[np.int32],
    stack: NDArray[np.int64],
) -> int:
    """Append what no earlier root has computed, operands first, and count each node's readers.

    The instructions name nodes, not yet slots. ~node on the stack means its operands are done.
    """
    stack[0], height = root, 1
    while height:
        height -= 1
        position = stack[height]
        if position < 0:
            node = nodes[~position]
            _write(instructions[length], node["op"], ~position, node["left"], node["right"])
            length += 1
            continue
        readers[position] += 1
        if readers[position] > 1:
            continue
        node = nodes[position]
        if node["left"] == NOTHING or not node["varies"]:
            op = node["op"] if node["varies"] else CONSTANT
            _write(instructions[length], op, position, position, NOTHING)
            length += 1
        else:
            stack[height], stack[height + 1] = ~position, node["right"]
            height += 1 + (node["right"] != NOTHING)
            stack[height] = node["left"]
            height += 1
    return length


@inlined
def _give_out_slots(
    instructions: NDArray[np.void],
    readers: NDArray[np.int32],
    slots: NDArray[np.uint32],
    free: NDArray[np.int64],
) -> int:
    """Rewrite nodes as slots. No instruction writes a slot that it reads. Gives their number."""
    n_slots = n_free = 0
    for index in range(len(instructions)):
        instruction = instructions[index]
        if instruction["op"] != SCORE:
            if n_free == 0:
                free[0], n_free, n_slots = n_slots, 1, n_slots + 1
            n_free -= 1
            slots[instruction["target"]] = free[n_free]
            instruction["target"] = free[n_free]
        if instruction["op"] > CONSTANT:
            operands = instruction["first"], instruction["second"]
            instruction["first"], instruction["second"] = slots[operands[0]], slots[operands[1]]
            for operand in operands:
                readers[operand] -= 1
                free[n_free] = slots[operand]
                n_free += readers[operand] == 0  # Never true of NOTHING, whose count is negative.
    readers[NOTHING] = 0
    return n_slots


@inlined
def _write(instruction: np.void, op: int, target: int, first: int, second: int) -> None:
    instruction["op"], instruction["target"] = op, target
    instruction["first"], instruction["second"] = first, second
