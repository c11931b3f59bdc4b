"""Small dense least squares. The sums have a fixed order, so every machine gets the same result."""

import math

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, routine
from roids.compiled.lanes import Lanes, fma, load, splat, store, total

Floats = NDArray[np.float64]

WIDE = 32  # The length of every row of cases is a multiple of this.
TILE = 4
_LANES = 8
_Four = tuple[Lanes, Lanes, Lanes, Lanes]


@inlined
def dot(first: Floats, first_at: int, second: Floats, second_at: int, width: int) -> float:
    sums = splat(0.0, WIDE)
    for case in range(0, width, WIDE):
        sums = fma(load(first, first_at + case, WIDE), load(second, second_at + case, WIDE), sums)
    return float(total(sums))


@routine
def add_products(
    rows: Floats, n_rows: int, width: int, gram: NDArray[np.float64], add: bool
) -> None:
    """Put or add the rows' dot products into the lower triangle of `gram`.

    Both arrays need room for whole tiles; what lies past `n_rows` is touched, but not used.
    """
    zero = splat(0.0, _LANES)
    for top in range(0, n_rows, TILE):
        for left in range(0, top + 1, TILE):
            first = second = third = fourth = (zero, zero, zero, zero)
            for case in range(0, width, _LANES):
                down, across = _four(rows, top, width, case), _four(rows, left, width, case)
                first = _accumulate(down[0], across, first)
                second = _accumulate(down[1], across, second)
                third = _accumulate(down[2], across, third)
                fourth = _accumulate(down[3], across, fourth)
            _put(gram[top, left:], first, add)
            _put(gram[top + 1, left:], second, add)
            _put(gram[top + 2, left:], third, add)
            _put(gram[top + 3, left:], fourth, add)


@inlined
def _four(rows: Floats, first: int, width: int, case: int) -> _Four:
    at = first * width + case
    return (
        load(rows, at, _LANES),
        load(rows, at + width, _LANES),
        load(rows, at + 2 * width, _LANES),
        load(rows, at + 3 * width, _LANES),
    )


@inlined
def _accumulate(x: Lanes, y: _Four, sums: _Four) -> _Four:
    return (
        fma(x, y[0], sums[0]),
        fma(x, y[1], sums[1]),
        fma(x, y[2], sums[2]),
        fma(x, y[3], sums[3]),
    )


@inlined
def _put(cells: NDArray[np.float64], sums: _Four, add: bool) -> None:
    totals = total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])
    for cell in range(TILE):
        cells[cell] = totals[cell] + (cells[cell] if add else 0.0)


@routine
def factorize(
    gram: NDArray[np.float64], n: int, damping: float, upper: NDArray[np.float64]
) -> None:
    """Cholesky: `upper`ᵀ `upper` is the first n rows of `gram`, its diagonal raised by `damping`.

    Row n of `gram` is the right-hand side; column n of `upper` gets it after the forward
    substitution. A row that adds nothing to those before it gets an infinite pivot: no weight.
    """
    for row in range(n):
        for column in range(row, n + 1):
            upper[row, column] = gram[column, row]
        upper[row, row] *= 1 + damping
    stride = upper.shape[1]
    for row in range(n):
        pivot = upper[row, row]
        pivot = math.sqrt(pivot) if pivot > 1e-14 * gram[row, row] else math.inf
        upper[row, row] = pivot
        for column in range(row + 1, n + 1):
            upper[row, column] /= pivot
        for below in range(row + 1, n):
            factor = -upper[row, below]
            # From a whole vector's start: what this writes left of the diagonal is never read.
            for column in range(below - below % _LANES, n + 1, _LANES):
                at = below * stride + column
                store(
                    upper,
                    at,
                    fma(
                        load(upper, row * stride + column, _LANES), factor, load(upper, at, _LANES)
                    ),
                )


@inlined
def substitute_forward(upper: NDArray[np.float64], n: int, vector: NDArray[np.float64]) -> None:
    for row in range(n):
        vector[row] /= upper[row, row]
        for column in range(row + 1, n):
            vector[column] -= upper[row, column] * vector[row]


@inlined
def substitute_back(upper: NDArray[np.float64], n: int, vector: NDArray[np.float64]) -> None:
    for row in range(n - 1, -1, -1):
        value = vector[row]
        for column in range(n - 1, row, -1):
            value -= upper[row, column] * vector[column]
        vector[row] = value / upper[row, row]
