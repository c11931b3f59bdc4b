"""Running a genome over a block of cases: forward for its values, backward for its derivatives.

Each row of the work arrays has a value for every case of the block. A node's row in `values` is
its result plus its shift, not yet scaled.
"""

import numpy as np
from numpy.typing import NDArray

from roids.compiled.algebra import WIDE
from roids.compiled.jit import inlined, routine
from roids.compiled.lanes import fma, load, store
from roids.data.encoding import Floats
from roids.expression.dispatch import operate, slopes
from roids.expression.operators import VARIABLE
from roids.search.sums.genome import Genes, last_operand


@routine
def compute_node(genes: Genes, position: int, columns: Floats, values: Floats) -> None:
    gene, width = genes[position], columns.shape[1]
    op, shift, out = gene["op"], gene["shift"], position * width
    if op == VARIABLE:
        for case in range(0, width, WIDE):
            store(values, out + case, load(columns, gene["column"] * width + case, WIDE) + shift)
        return
    first, last = position + 1, last_operand(genes, position)
    first_scale, last_scale = genes[first]["scale"], genes[last]["scale"]
    for case in range(0, width, WIDE):
        x = load(values, first * width + case, WIDE) * first_scale
        y = load(values, last * width + case, WIDE) * last_scale
        store(values, out + case, operate(op, x, y) + shift)


@routine
def forward(genome: Genes, columns: Floats, targets: Floats, values: Floats) -> None:
    """Fill `values`. Row 0 gets the residuals: the targets minus the formula."""
    width, n_nodes = len(targets), genome[0]["length"]
    for position in range(n_nodes - 1, 0, -1):
        compute_node(genome, position, columns, values)
    for case in range(0, width, WIDE):
        residual = load(targets, case, WIDE) - genome[0]["shift"]
        root = 1
        while root < n_nodes:
            residual = fma(
                load(values, root * width + case, WIDE), -genome[root]["scale"], residual
            )
            root += genome[root]["length"]
        store(values, case, residual)


@routine
def backward(
    genome: Genes, only_weights: bool, width: int, values: Floats, flows: Floats, jacobian: Floats
) -> int:
    """Write a row of weighted derivatives for each constant, and give their number.

    Row 0 of `flows` must hold the cases' weights. With `only_weights`, the constants are just the
    intercept and the terms' weights. The order is that of `move_constants`.
    """
    for case in range(0, width, WIDE):
        store(jacobian, case, load(flows, case, WIDE))
    row, position, next_root = 1, 1, 1
    while position < genome[0]["length"]:
        gene, own = genome[position], position * width
        inflow = own
        if position == next_root:
            inflow, next_root = 0, position + gene["length"]
        if gene["is_scaled"]:
            for case in range(0, width, WIDE):
                slope = load(flows, inflow + case, WIDE) * load(values, own + case, WIDE)
                store(jacobian, row * width + case, slope)
            row += 1
        if only_weights:
            position = next_root
            continue
        if gene["is_shifted"]:
            for case in range(0, width, WIDE):
                store(
                    jacobian, row * width + case, load(flows, inflow + case, WIDE) * gene["scale"]
                )
            row += 1
        if gene["op"] != VARIABLE:
            _pass_down(genome, position, inflow, width, values, flows)
        position += 1
    return row


@inlined
def _pass_down(
    genome: Genes, position: int, inflow: int, width: int, values: Floats, flows: Floats
) -> None:
    gene, first, last = genome[position], position + 1, last_operand(genome, position)
    op, scale, shift = gene["op"], gene["scale"], gene["shift"]
    first_scale, last_scale = genome[first]["scale"], genome[last]["scale"]
    for case in range(0, width, WIDE):
        x = load(values, first * width + case, WIDE) * first_scale
        y = load(values, last * width + case, WIDE) * last_scale
        by_first, by_last = slopes(op, x, y, load(values, position * width + case, WIDE) - shift)
        flow = load(flows, inflow + case, WIDE) * scale
        store(flows, first * width + case, flow * by_first)
        store(flows, last * width + case, flow * by_last)


@inlined
def move_constants(genome: Genes, only_weights: bool, steps: NDArray[np.float64]) -> None:
    genome[0]["shift"] += steps[0]
    row, position = 1, 1
    while position < genome[0]["length"]:
        gene = genome[position]
        if gene["is_scaled"]:
            gene["scale"] += steps[row]
            row += 1
        if gene["is_shifted"]:
            gene["shift"] += steps[row]
            row += 1
        position += gene["length"] if only_weights else 1
