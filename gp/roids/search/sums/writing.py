"""A genome as an ordinary tree, in the data's own units."""

import numpy as np

from roids.expression.operators import (
    ABS,
    ADD,
    ARITY,
    CONSTANT,
    DIVIDE,
    MULTIPLY,
    QUOTIENT,
    SQUARE,
    SUBTRACT,
    VARIABLE,
)
from roids.expression.trees import Tree, tree_of
from roids.search.sums.cases import Units
from roids.search.sums.genome import Genes

_Nodes = list[tuple[int, float]]
# A factor and a tree. The factor is written only where the genome counts it as a constant.
_Product = tuple[np.float64, _Nodes]


def written(genome: Genes, units: Units) -> Tree:
    """Its size is the genome's `size_of`."""
    stack: list[_Product] = []
    with np.errstate(all="ignore"):
        for gene in genome[1 : genome[0]["length"]][::-1]:
            op = int(gene["op"])
            if op == VARIABLE:
                factor, nodes = 1 / units.columns[gene["column"]], [(op, float(gene["column"]))]
            else:
                factor, nodes = _applied(op, [stack.pop() for _ in range(ARITY[op])])
            if gene["is_shifted"]:
                nodes = _plus(nodes, gene["shift"] / factor, None)
            stack.append((factor * gene["scale"], nodes))
        nodes = [(CONSTANT, units.centre + units.spread * genome[0]["shift"])]
        for factor, term in reversed(stack):
            nodes = _plus(nodes, factor * units.spread, term)
    return tree_of(nodes)


def _applied(op: int, operands: list[_Product]) -> _Product:
    (first_factor, first), (last_factor, last) = operands[0], operands[-1]
    head = (op, 0.0)
    if op == ADD:
        return first_factor, _plus(first, last_factor / first_factor, last)
    if op == MULTIPLY:
        return first_factor * last_factor, [head, *first, *last]
    if op == DIVIDE:
        return first_factor / last_factor, [head, *first, *last]
    if op == QUOTIENT:
        return first_factor, [head, *first, *_times(abs(last_factor), last)]
    if op in (SQUARE, ABS):
        return abs(last_factor) ** (2 if op == SQUARE else 1), [head, *last]
    return np.float64(1), [head, *(node for operand in operands for node in _times(*operand))]


def _times(factor: float, nodes: _Nodes) -> _Nodes:
    """The factor goes to the far left of a product, where it needs no brackets."""
    depth = 0
    while nodes[depth][0] in (MULTIPLY, DIVIDE, QUOTIENT):
        depth += 1
    return [*nodes[:depth], (MULTIPLY, 0.0), (CONSTANT, factor), *nodes[depth:]]


def _plus(nodes: _Nodes, factor: float, term: _Nodes | None) -> _Nodes:
    added = _times(abs(factor), term) if term else [(CONSTANT, abs(factor))]
    return [(SUBTRACT if factor < 0 else ADD, 0.0), *nodes, *added]
