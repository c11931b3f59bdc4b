"""The Cauchy loss, and Levenberg–Marquardt steps on it.

The loss of a residual r is w² log(1 + r²/w²): r² well within the width w, and nearly flat far past
it. Each step is one of weighted least squares, with the weights 1/(1 + r²/w²).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.algebra import TILE, WIDE, add_products, factorize, substitute_back
from roids.compiled.exponentials import logarithm
from roids.compiled.jit import inlined, routine
from roids.compiled.lanes import aligned_empty, fma, load, splat, sqrt, store, total
from roids.data.encoding import Floats
from roids.search.sums.cases import WIDEST_BLOCK, Cases
from roids.search.sums.genome import GENE, LONGEST_TERM, Genes, copy_genes
from roids.search.sums.passes import backward, forward, move_constants

_ATTEMPTS = 3


class Workspace(NamedTuple):
    values: Floats
    flows: Floats
    jacobian: Floats
    term_values: Floats
    gram: NDArray[np.float64]
    upper: NDArray[np.float64]
    steps: NDArray[np.float64]
    best_steps: NDArray[np.float64]
    trial: Genes
    term: Genes
    best_term: Genes


def workspace(genome_length: int) -> Workspace:
    """For genomes whose size is at most `genome_length`. A constant adds two to the size."""
    most_constants = -(-(genome_length // 2 + 2 + TILE) // 8) * 8

    def zeros(*shape: int) -> NDArray[np.float64]:
        array = aligned_empty(*shape)
        array.fill(0)
        return array

    return Workspace(
        values=zeros(genome_length * WIDEST_BLOCK),
        flows=zeros((genome_length + 1) * WIDEST_BLOCK),
        jacobian=zeros(most_constants * WIDEST_BLOCK),
        term_values=zeros(3 * LONGEST_TERM * WIDEST_BLOCK),
        gram=zeros(most_constants, most_constants),
        upper=zeros(most_constants, most_constants),
        steps=zeros(most_constants),
        best_steps=zeros(most_constants),
        trial=np.zeros(genome_length, GENE),
        term=np.zeros(3 * LONGEST_TERM, GENE),
        best_term=np.zeros(LONGEST_TERM, GENE),
    )


@routine
def loss_of(genome: Genes, cases: Cases, loss_width: float, values: Floats) -> float:
    """The mean loss, which is infinite if the formula is not finite on some case."""
    sums = splat(0.0, WIDE)
    for block in range(len(cases.targets)):
        forward(genome, cases.columns[block], cases.targets[block], values)
        for case in range(0, cases.targets.shape[1], WIDE):
            weight = load(cases.weights[block], case, WIDE)
            ratio = load(values, case, WIDE) * weight * (1 / loss_width)
            sums = sums + logarithm(fma(ratio, ratio, 1.0))
    loss: float = total(sums) * loss_width**2 / cases.n_cases
    return loss if loss < np.inf else np.inf


@inlined
def weigh(weights: Floats, loss_width: float, space: Workspace) -> None:
    """From the residuals in row 0 of `values`, put each case's root weight in row 0 of `flows`."""
    for case in range(0, len(weights), WIDE):
        weight = load(weights, case, WIDE)
        ratio = load(space.values, case, WIDE) * weight * (1 / loss_width)
        store(space.flows, case, weight / sqrt(fma(ratio, ratio, 1.0)))


@routine
def normal_equations(
    genome: Genes, only_weights: bool, width: int, space: Workspace, add: bool
) -> int:
    """Put or add this block's share into `gram`, the residuals last. Counts the constants."""
    n_constants = backward(genome, only_weights, width, space.values, space.flows, space.jacobian)
    for case in range(0, width, WIDE):
        weighted = load(space.values, case, WIDE) * load(space.flows, case, WIDE)
        store(space.jacobian, n_constants * width + case, weighted)
    add_products(space.jacobian, n_constants + 1, width, space.gram, add)
    return n_constants


@routine
def tune(
    genome: Genes,
    n_steps: int,
    cases: Cases,
    loss_width: float,
    least_gain: float,
    space: Workspace,
) -> tuple[float, int]:
    """Improve the constants in place. Gives the loss, and the number of passes over the cases."""
    n_blocks, width = cases.targets.shape
    loss, passes, damping = loss_of(genome, cases, loss_width, space.values), 1, 1e-3
    n_nodes = genome[0]["length"]
    for _ in range(n_steps if loss < np.inf else 0):
        n_constants = 0
        for block in range(n_blocks):
            if n_blocks > 1:  # A single block's values are still there from its loss.
                forward(genome, cases.columns[block], cases.targets[block], space.values)
            weigh(cases.weights[block], loss_width, space)
            n_constants = normal_equations(genome, False, width, space, block > 0)
        passes += 1
        before = loss
        for _attempt in range(_ATTEMPTS):
            factorize(space.gram, n_constants, damping, space.upper)
            for row in range(n_constants):
                space.steps[row] = space.upper[row, n_constants]
            substitute_back(space.upper, n_constants, space.steps)
            copy_genes(genome[:n_nodes], space.trial, 0)
            move_constants(space.trial, False, space.steps)
            tried = loss_of(space.trial, cases, loss_width, space.values)
            passes += 1
            if tried < loss:
                copy_genes(space.trial[:n_nodes], genome, 0)
                loss, damping = tried, damping / 30
                break
            damping *= 20
        if not loss < before - least_gain:
            break
    return loss, passes
