"""Linear formulas, from one column to all: what any other formula has to beat."""

import numpy as np

from roids.expression.operators import ADD, CONSTANT, MULTIPLY, SUBTRACT, VARIABLE
from roids.expression.trees import Tree, tree_of
from roids.search.fitting.noise import Floats, Targets

_ROUNDS = 4
_NODES_A_TERM = 4


def linear_formulas(columns: Floats, targets: Targets, max_size: int) -> list[Tree]:
    """The constant, and then one more column at a time. `targets` must have absolute noise."""
    largest = np.abs(columns).max(axis=1, keepdims=True)
    units = np.where(largest > 0, largest, 1.0)
    most = min((max_size - 1) // _NODES_A_TERM, len(targets.y) - 3)
    design = np.vstack([np.ones(len(targets.y)), columns / units])
    y = targets.y / targets.unit

    def fitted(trust: Floats) -> tuple[float, list[int], Floats, Floats]:
        for _ in range(_ROUNDS):
            roots = np.sqrt(trust) * targets.root_weights
            order, upper, shares = _forward(design * roots, y * roots, most)
            likelihood = targets.likelihood(
                np.linalg.solve(upper, shares) @ design[order] * targets.unit
            )
            trust = likelihood.trust + 1e-12
        return likelihood.misfit, order, upper, shares

    # A wary start resists huge outliers, but would never come to trust a rare group of far rows.
    wary = targets.likelihood(np.full(len(y), np.median(targets.y))).trust + 1e-3
    _, order, upper, shares = min(fitted(wary), fitted(np.ones(len(y))), key=lambda fit: fit[0])
    formulas = []
    for count in range(1, len(order) + 1):
        weights = np.linalg.solve(upper[:count, :count], shares[:count]) * targets.unit
        nodes = [(CONSTANT, float(weights[0]))]
        for row, weight in sorted(zip(order[1:count], weights[1:], strict=True)):
            term = (MULTIPLY, 0.0), (CONSTANT, abs(weight) / units[row - 1, 0]), (VARIABLE, row - 1)
            nodes = [(SUBTRACT if weight < 0 else ADD, 0.0), *nodes, *term]
        formulas.append(tree_of(nodes))
    return formulas


def _forward(design: Floats, y: Floats, most: int) -> tuple[list[int], Floats, Floats]:
    """Gram–Schmidt on the rows of `design`: row 0, and then always the one that explains most.

    Gives their order, and the triangle and right-hand side of their least-squares problem.
    """
    least = 1e-22 * (design**2).sum(axis=1)
    order, overlaps, shares, best = [], [], [], 0
    while True:
        direction = design[best] / np.linalg.norm(design[best])
        order.append(best)
        overlaps.append(design @ direction)
        shares.append(direction @ y)
        design, y = design - np.outer(overlaps[-1], direction), y - shares[-1] * direction
        norms = np.einsum("ij,ij->i", design, design)
        gains = np.where(norms > least, (design @ y) ** 2 / (norms + 1e-300), -1)
        gains[order] = -1
        best = int(gains.argmax())
        if len(order) > most or gains[best] <= 0:
            return order, np.triu(np.array(overlaps)[:, order]), np.array(shares)
