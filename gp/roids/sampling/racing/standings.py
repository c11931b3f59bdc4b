"""Who leads, and how far behind the others are.

Members met cases of unlike hardness, so their plain means mislead. Each is compared with the few
that are known best, on the cases that they share, and most of all with those that it resembles.
"""

from typing import NamedTuple, Self

import numpy as np

from roids.sampling.order import Floats
from roids.sampling.racing.cells import Cells

_REFERENCES = 4
_PRIOR_CASES = 2  # A pair's variance starts as that of a typical pair, with this weight.
_CAUTION = 0.3  # The standard errors by which a member with fewer cases must be ahead to lead.


class Standings(NamedTuple):
    leader: int
    means: Floats  # Of the loss over all cases, as estimated.
    gaps: Floats  # The same less a constant.
    errors: Floats  # The standard errors of the gaps.

    @classmethod
    def of(cls, cells: Cells) -> Self:
        counts, plain = np.maximum(cells.counts, 1), cells.means
        references = np.lexsort((plain, -cells.counts))[:_REFERENCES]
        anchor = references[0]
        # A member gains no more on a case than the anchor loses there, however wild its errors.
        lowest, highest = cells.losses.min(initial=np.inf), cells.losses.max(initial=-np.inf)
        span = max(np.fmax.reduce(cells.row(anchor), initial=-np.inf) - lowest, 0.0)
        span = float(span or max(highest - lowest, 0.0) or 1.0)
        pairs = (_paired(cells, reference, span) for reference in references)
        shared, differences, squares = (np.array(each) for each in zip(*pairs, strict=True))
        freedom = np.maximum(shared - 1, 0)
        # A mean would let a few wild members make all near copies look uncertain.
        typical = np.median(squares[0] / np.maximum(freedom[0], 1))
        typical = max(typical, 0.01 / counts[anchor] ** 2)
        variances = (squares + _PRIOR_CASES * typical) / (freedom + _PRIOR_CASES)

        # A reference tells of a member by the cases that they share and those that it has besides.
        weights = shared * (1 - shared / counts[references, None]) * (typical / variances) ** 2
        weights *= counts[references, None] > counts
        weights[0] += 1e-9
        for place, reference in enumerate(references[1:], 1):
            gap = np.average(differences[:place, reference], weights=weights[:place, reference])
            differences[place] += gap
            # One that met a disaster says little of the others.
            weights[place] /= (1 + (min(abs(gap), 1e9 * span) / span) ** 2 * counts) ** 2
        weights /= weights.sum(axis=0)
        gaps = (weights * differences).sum(axis=0)
        unseen = 1 / counts - 1 / cells.n_cases
        errors = span * np.sqrt((weights * variances).sum(axis=0) * unseen)
        doubted = gaps + _CAUTION * errors * (counts < counts[anchor])
        leader = int(np.where(cells.counts > 0, doubted, np.inf).argmin())
        means = np.where(unseen > 0, np.clip(plain[anchor] + gaps, lowest, highest), plain)
        return cls(leader, means, gaps, errors)


def _paired(cells: Cells, reference: int, span: float) -> tuple[Floats, Floats, Floats]:
    """For each member: the cases shared, its mean excess loss there, and that's sum of squares.

    The squares are in units of `span`.
    """
    excess = cells.row(reference).take(cells.places)
    np.subtract(cells.losses, excess, out=excess)
    shared = cells.counts.astype(np.float64)
    if (is_alone := np.isnan(excess)).any():
        np.copyto(excess, 0.0, where=is_alone)
        shared -= cells.sums(is_alone)
    n = np.maximum(shared, 1)
    means = np.where(shared > 0, cells.sums(excess) / n, cells.means - cells.means[reference])
    np.clip(excess, -span, span, out=excess)
    excess /= span
    sums = cells.sums(excess)
    return shared, means, np.maximum(cells.sums(np.square(excess, out=excess)) - sums**2 / n, 0)
