"""The terms that a formula may be a weighted sum of."""

import itertools
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from roids.data.encoding import Floats
from roids.expression.operators import (
    ADD,
    CONSTANT,
    LN,
    MULTIPLY,
    NEGATE,
    ROOT,
    SQUARE,
    SUBTRACT,
    VARIABLE,
)
from roids.expression.trees import Tree

Nodes = tuple[tuple[int, float], ...]

_MOST_PAIRED = 12
_CURVES = {"square": SQUARE, "log": LN, "sqrt": ROOT}


def curved_terms(
    X: Floats, leading: list[int], found: Iterable[Tree], primitives: Collection[str]
) -> list[Nodes]:
    """Products and logarithms of the `leading` inputs, and the parts of what a search `found`."""
    inputs = [(VARIABLE, float(position)) for position in leading[:_MOST_PAIRED]]
    shapes: list[Nodes] = []
    if "multiply" in primitives:
        shapes += [((MULTIPLY, 0.0), *pair) for pair in itertools.combinations(sorted(inputs), 2)]
    for name, each in itertools.product(_CURVES, inputs):
        values = X[:, int(each[1])]
        is_defined = name == "square" or values.min() > 0
        if name in primitives and is_defined and len(np.unique(values[:1000])) > 2:
            shapes.append(((_CURVES[name], 0.0), each))
    shapes += [part for tree in found for part in _parts(tree) if len(part) > 1]
    return list(dict.fromkeys(shapes))


def weighted_sum(intercept: float, weights: Floats, terms: list[Nodes]) -> Nodes:
    nodes: Nodes = ((CONSTANT, intercept),)
    for weight, term in zip(weights.tolist(), terms, strict=True):
        product = ((MULTIPLY, 0.0), (CONSTANT, abs(weight)), *term)
        nodes = ((SUBTRACT if weight < 0 else ADD, 0.0), *nodes, *product)
    return nodes


def _parts(tree: Tree) -> Iterator[Nodes]:
    """The terms of its outermost sum, without their signs and weights."""

    def apply(op: int, operands: list[tuple[Nodes, list[Nodes]]]) -> tuple[Nodes, list[Nodes]]:
        whole = ((op, 0.0), *(node for nodes, _ in operands for node in nodes))
        varying = [parts for _, parts in operands if parts]
        if op in (ADD, SUBTRACT, NEGATE) or (op == MULTIPLY and len(varying) < 2):
            return whole, [part for parts in varying for part in parts]
        return whole, [whole] if varying else []

    def leaf(op: int, value: float) -> tuple[Nodes, list[Nodes]]:
        return ((op, value),), [((op, value),)] if op == VARIABLE else []

    yield from tree.fold(leaf, apply)[1]
