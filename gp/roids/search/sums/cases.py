"""The data as the search for sums sees it: in units of its own spread, and in blocks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.algebra import WIDE
from roids.compiled.lanes import aligned_empty
from roids.data.encoding import Floats
from roids.data.table import Table
from roids.search.fitting.noise import robust_sigma

WIDEST_BLOCK = 512


class Units(NamedTuple):
    """Features are only divided, not centred: a law such as x0·x1 should stay a short formula."""

    columns: Floats
    centre: float
    spread: float


class Cases(NamedTuple):
    """Blocks of equal width. The padding at the end repeats cases, and has the weight 0."""

    columns: Floats  # (blocks, features, width)
    targets: Floats  # (blocks, width)
    weights: Floats  # (blocks, width): what each residual is multiplied by.
    n_cases: int


def units_of(table: Table, rows: NDArray[np.int64]) -> Units:
    def spread(column: Floats) -> float:
        largest = float(np.abs(column).max()) or 1.0
        return largest * (float((column / largest).std()) or 1.0)

    y = table.y[rows]
    centre = float(np.median(y))
    columns = np.array([spread(column[rows]) for column in table.X.T])
    return Units(columns, centre, robust_sigma(y - centre) or spread(y - centre))


def cases_of(table: Table, units: Units, rows: NDArray[np.int64]) -> Cases:
    n_blocks = -(-len(rows) // WIDEST_BLOCK)
    width = -(-len(rows) // (n_blocks * WIDE)) * WIDE
    # Dealt out like cards, so that each block is a fair sample even of sorted rows.
    places = np.arange(n_blocks * width).reshape(width, n_blocks).T
    dealt = rows[places % len(rows)]
    columns = aligned_empty(n_blocks, table.X.shape[1], width)
    with np.errstate(over="ignore"):
        for column, unit in enumerate(units.columns):
            columns[:, column] = table.X[dealt, column] / unit
        targets = np.ascontiguousarray((table.y[dealt] - units.centre) / units.spread)
    weights = np.ascontiguousarray((places < len(rows)) * table.root_weights(dealt))
    return Cases(columns, targets, weights, len(rows))


def in_order(blocks: Floats, cases: Cases) -> Floats:
    """Values laid out like the targets, as one for each of the rows that the cases were made of."""
    return blocks.T.ravel()[: cases.n_cases]
