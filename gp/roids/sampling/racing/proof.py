"""Which members the leader has beaten, for certain or with the stated confidence.

A race errs only if the best member counts as beaten by one that is more than `tolerance` worse.
Each such pair has one sequential test, at the level (1 - confidence) / (members - 1). The test
bets on the rival's excess loss, case after case in the seed's order, at odds that are fair if the
rival is the better one. The wealth is then a nonnegative supermartingale, so by Ville's inequality
it ever reaches 1 / level with at most that probability (Waudby-Smith and Ramdas 2024, for sampling
without replacement). Nothing is assumed of the values but their bounds.
"""

import math

import numpy as np

from roids.sampling.order import Floats, Indices, Mask
from roids.sampling.racing.cells import Cells

# Three bettors share the level: one for a gap that half the cases reveal, and two bolder ones for
# larger gaps, who leave early. These choices affect power, never validity.
_BETTORS = ((0.8, 1.2, 1), (0.1, 4, 1 / 4), (0.1, 16, 1 / 16))  # Share, boldness, cases played.
_LEAST_PLAYED = 64
_LARGEST_STAKE = 0.8
_CAP_IN_RMS = 3


def beaten_for_certain(cells: Cells, leader: int, tolerance: float) -> Mask:
    """The members that would not win even if every unknown cell went their way."""
    unknown = cells.n_cases - cells.counts
    own = np.nan_to_num(cells.row(leader))
    lacks = own.sum() - cells.sums(own[cells.places])
    lacks[unknown == 0] = 0
    # Case by case, so that failures that both share cancel exactly.
    behind = cells.sums(cells.losses - own[cells.places]) - lacks
    behind[unknown > 0] += unknown[unknown > 0] * cells.floor
    if unknown[leader]:
        behind -= unknown[leader] * cells.ceiling
    return np.asarray(behind >= -tolerance * cells.n_cases)


def beaten_by_test(
    cells: Cells, leader: int, lengths: Indices, tolerance: float, level: float
) -> Mask:
    """The members that lose the bet on the first `lengths` cases of the order.

    Those must be known for them and for the leader. Without a ceiling this is a proof only once
    the leader is known on every case. Until then it tells whom to stop evaluating for now.
    """
    own, n_cases = cells.row(leader) - cells.floor, cells.n_cases
    # What the leader loses above the cap is known, and is taken out of the bet.
    cap = cells.ceiling - cells.floor if cells.ceiling < math.inf else _cap(own, tolerance)
    capped = np.minimum(own, cap)
    fair = (np.nanmean(own - capped) - tolerance) / cap

    is_beaten, groups = np.zeros(len(lengths), np.bool_), np.frexp(lengths)[1]
    for group in np.unique(groups[lengths > 0]):  # Of like lengths, so that little is padding.
        rivals = np.flatnonzero(groups == group)
        played = lengths[rivals]
        losses = cells.block(rivals, count := played.max()) - cells.floor
        losses[np.arange(count) >= played[:, None]] = 0
        excess = np.minimum(losses - capped[:count], cap * n_cases) / cap
        is_beaten[rivals] = _wins(excess, played, fair, n_cases, level)
    return is_beaten


def _cap(losses: Floats, tolerance: float) -> float:
    if not (top := np.nanmax(losses)):
        return tolerance or float(np.finfo(float).tiny)
    return float(top * min(1, _CAP_IN_RMS * math.sqrt(np.nanmean(np.square(losses / top)))))


def _wins(excess: Floats, played: Indices, fair: float, n_cases: int, level: float) -> Mask:
    """Whether each row, of values from -1 up, disproves that all cases' mean is at most `fair`."""
    seen = np.arange(excess.shape[1])
    left = n_cases - seen
    # The most that the remaining cases can then average. Under -1, that is impossible already.
    odds = (n_cases * fair + excess - np.cumsum(excess, axis=1)) / left
    gains = (excess - odds) / np.maximum(1 + odds, 1e-9)
    gains *= seen < played[:, None]
    squares = np.square(np.minimum(gains, 1))
    scatter = 0.25 + np.cumsum(squares, axis=1) - squares  # Of the earlier cases alone.
    stakes = np.sqrt(-2 * math.log(level) * n_cases * (seen + 1) / left**2 / scatter)
    has_won = np.zeros(len(excess), np.bool_)
    for share, boldness, part in _BETTORS:
        end = max(_LEAST_PLAYED, int(part * n_cases))
        returns = np.minimum(boldness * stakes[:, :end], _LARGEST_STAKE) * gains[:, :end]
        has_won |= np.log1p(returns).cumsum(axis=1).max(axis=1) >= -math.log(share * level)
    return has_won
