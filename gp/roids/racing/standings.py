"""Who leads, and how far behind each member is on the cases that it shares with the leader."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from roids.racing.cells import Cells, Floats

PRIOR_CASES = 3.0
CAUTION = 0.3


@dataclass(frozen=True)
class Standings:
    leader: int
    gaps: Floats  # Each member's mean loss less the leader's.
    errors: Floats  # The standard errors of those.

    @classmethod
    def of(cls, cells: Cells) -> Self:
        """Start with the member that is known best, and pass the lead on to any that is ahead."""
        counts = cells.counts
        means = cells.sums(cells.losses) / np.maximum(counts, 1)
        standings = cls.against(cells, int(np.lexsort((means, -counts))[0]), means)
        while True:
            gaps = standings.gaps + CAUTION * standings.errors
            gaps[(counts >= counts[standings.leader]) | (counts == 0)] = np.inf
            if not gaps.min() < 0:
                return standings
            standings = cls.against(cells, int(gaps.argmin()), means)

    @classmethod
    def against(cls, cells: Cells, leader: int, means: Floats) -> Self:
        row = cells.row(leader)
        differences = cells.losses - row[cells.cases]
        is_alone = np.isnan(differences)
        differences[is_alone] = 0
        shared = cells.counts - cells.sums(is_alone)
        n = np.maximum(shared, 1)
        gaps = np.where(shared > 0, cells.sums(differences) / n, means - means[leader])
        # A member gains no more on a case than the leader loses there, however wild its own errors.
        span = np.fmax.reduce(row, initial=-np.inf) - cells.losses.min(initial=np.inf)
        span = span if span > 0 else np.abs(differences).max(initial=0) or 1.0
        np.clip(differences, -span, span, out=differences)
        differences /= span
        squares = cells.sums(np.square(differences)) - np.square(cells.sums(differences)) / n
        typical = max(np.mean(squares / np.maximum(n - 1, 1)), 1 / n.max() ** 2)
        variances = (np.maximum(squares, 0) + PRIOR_CASES * typical) / (n - 1 + PRIOR_CASES)
        return cls(leader, gaps, span * np.sqrt(variances * (1 / n - 1 / cells.n_cases)))
