"""The terms that a formula may be a weighted sum of."""

import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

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
from roids.expression.trees import Tree, tree_of

Nodes = tuple[tuple[int, float], ...]

_MOST_PAIRED = 12
_CURVES = {"square": SQUARE, "log": LN, "sqrt": ROOT}
# In nats, as in Akaike's criterion. What is the best of many tried costs their logarithm too.
_PRICE_OF_A_WEIGHT, _PRICE_OF_A_TUNED_CONSTANT, _PRICE_OF_A_NODE = 1.0, 1.5, 0.4


class Term(NamedTuple):
    nodes: Nodes
    price: float


def linear_terms(n_inputs: int, n_rows: int) -> list[Term]:
    price = _PRICE_OF_A_WEIGHT + math.log1p(4 * n_inputs / n_rows)
    return [Term(((VARIABLE, position),), price) for position in range(n_inputs)]


def curved_terms(
    X: Floats, leading: list[int], found: Iterable[Tree], primitives: Collection[str]
) -> list[Term]:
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
    shapes = list(dict.fromkeys(shapes))
    return [Term(nodes, _price(nodes) + math.log(len(shapes))) for nodes in shapes]


def weighted_sum(intercept: float, weights: Floats, terms: list[Term]) -> Tree:
    nodes: Nodes = ((CONSTANT, intercept),)
    for weight, term in zip(weights.tolist(), terms, strict=True):
        product = ((MULTIPLY, 0.0), (CONSTANT, abs(weight)), *term.nodes)
        nodes = ((SUBTRACT if weight < 0 else ADD, 0.0), *nodes, *product)
    return tree_of(nodes)


def _price(nodes: Nodes) -> float:
    n_constants = sum(op == CONSTANT for op, _ in nodes)
    return _PRICE_OF_A_TUNED_CONSTANT * n_constants + _PRICE_OF_A_NODE * len(nodes)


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
