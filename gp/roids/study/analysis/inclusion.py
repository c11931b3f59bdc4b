"""How often each row of a table was in a subset."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.split import frozen_generator
from roids.data.table import Table
from roids.search.checkpoint import CaseCounts

MOST_ROWS_SHOWN = 2000


@dataclass(frozen=True)
class Inclusion:
    """`shares` has, by method, the share of generations that included each row.

    It is NaN for a row that was never a training case.
    """

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    shares: Mapping[str, NDArray[np.float64]]
    n_runs: int  # The most that any method's shares rest on.


def inclusion_of(table: Table, counts: Mapping[str, Iterable[CaseCounts]]) -> Inclusion:
    """Pool, for each method, the counts of runs on this very table. A large table is sampled."""
    n_rows = len(table.y) - table.n_test
    shown = np.sort(frozen_generator("rows shown", 0).permutation(n_rows)[:MOST_ROWS_SHOWN])
    shares, most_runs = {}, 0
    for method, runs in counts.items():
        included, generations = np.zeros((2, n_rows))
        for number, run in enumerate(runs, 1):
            included[run.rows] += run.included
            generations[run.rows] += run.generations
            most_runs = max(most_runs, number)
        with np.errstate(invalid="ignore"):
            shares[method] = (included / generations)[shown]
    return Inclusion(table.X[shown], table.y[shown], shares, most_runs)
