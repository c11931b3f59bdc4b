"""How the search for sums holds a formula: an intercept, plus a weighted sum of *terms*.

A genome is an array of nodes. Node 0 is the intercept, and its `length` is the number of nodes in
use. The terms follow, each a small tree in prefix order. Constants are not nodes: a node's output
is `scale` × (its operation's result + `shift`).

`shift` is 0 unless the node `is_shifted`. `scale` is a constant of the formula only where the node
`is_scaled`; elsewhere a scale further up can stand for it, and it only keeps values near 1. So no
tuned constant is redundant, and the size of the written formula can be read off the flags.
"""

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined
from roids.expression.operators import (
    ABS,
    ADD,
    ARITY,
    DIVIDE,
    FUNCTIONS,
    MULTIPLY,
    QUOTIENT,
    SQUARE,
)

GENE = np.dtype(
    [
        ("scale", np.float64),
        ("shift", np.float64),
        ("column", np.int32),
        ("length", np.int32),  # Of the subtree, in nodes.
        ("op", np.uint8),
        ("is_scaled", np.bool_),
        ("is_shifted", np.bool_),
        ("pending", np.uint8),  # How its constants are still to be set.
    ]
)
# Keep them; draw a scale; draw both; imitate the node that this one replaces.
SETTLED, DRAW_SCALE, DRAW_BOTH, IMITATE = range(4)
LONGEST_TERM = 15

Genes = NDArray[np.void]


@inlined
def last_operand(genes: Genes, position: int) -> int:
    """Where the node's second operand is, or its only one. The first is at `position` + 1."""
    if ARITY[genes[position]["op"]] == 2:
        return position + 1 + int(genes[position + 1]["length"])
    return position + 1


@inlined
def link(term: Genes) -> None:
    """Set a term's lengths and `is_scaled` flags from its operations."""
    for position in range(len(term) - 1, -1, -1):
        gene = term[position]
        op = gene["op"]
        gene["length"], gene["is_scaled"] = 1, position == 0
        if ARITY[op]:
            last = last_operand(term, position)
            gene["length"] = last + term[last]["length"] - position
            # An operand needs no scale of its own where a factor on it can be taken outside.
            passes_factors = op in (MULTIPLY, DIVIDE, SQUARE, ABS)
            term[position + 1]["is_scaled"] = not (passes_factors or op in (ADD, QUOTIENT))
            term[last]["is_scaled"] = not passes_factors


@inlined
def written_size(genes: Genes) -> int:
    """The nodes that these add to the written formula: two for a constant, one to join a term."""
    size, position = 0, 0
    for each in range(len(genes)):
        size += 1 + 2 * genes[each]["is_scaled"] + 2 * genes[each]["is_shifted"]
    while position < len(genes):
        size += 1
        position += genes[position]["length"]
    return size


@inlined
def nesting_of(term: Genes) -> int:
    """The most functions that lie within each other in a linked term."""
    deepest = 0
    for position in range(len(term)):
        if term[position]["op"] in FUNCTIONS:
            depth = 1
            for above in range(position):
                depth += term[above]["op"] in FUNCTIONS and above + term[above]["length"] > position
            deepest = max(deepest, depth)
    return deepest


@inlined
def size_of(genome: Genes) -> int:
    return 1 + written_size(genome[1 : genome[0]["length"]])


@inlined
def copy_genes(source: Genes, target: Genes, at: int) -> int:
    """Gives the position after the copy."""
    for position in range(len(source)):
        target[at + position] = source[position]
    return at + len(source)
