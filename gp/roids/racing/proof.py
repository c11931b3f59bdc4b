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

from roids.racing.cells import Cells, Floats, Mask
from roids.sampling.order import Indices

# The wealth is split between three bettors: one for a gap that half the cases reveal, one for a gap
# four times that, and one who always stakes the most. These choices affect power, never validity.
_BOLDNESS = np.array([1.0, 4.0, np.inf])[:, None, None]
_SHARES = np.array([0.7, 0.15, 0.15])
_LARGEST_STAKE = 0.8
_CAP_IN_RMS = 3


def beaten_for_certain(cells: Cells, leader: int, tolerance: float) -> Mask:
    """The members that would not win even if every unknown cell went their way."""
    unknown = cells.n_cases - cells.counts
    own = np.nan_to_num(cells.row(leader))
    lacks = own.sum() - cells.sums(own[cells.cases])
    lacks[unknown == 0] = 0
    # Case by case, so that failures that both share cancel exactly.
    behind = cells.sums(cells.losses - own[cells.cases]) - lacks
    behind[unknown > 0] += unknown[unknown > 0] * cells.floor
    if unknown[leader]:
        behind -= unknown[leader] * cells.ceiling
    return np.asarray(behind >= -tolerance * cells.n_cases)


def beaten_by_test(
    cells: Cells, leader: int, rivals: Indices, order: Indices, tolerance: float, level: float
) -> Mask:
    """Which `rivals` lose the bet on the cases of `order`, all known for them and the leader.

    Without a ceiling this is a proof only once the leader is known on every case. Until then it
    tells whom to stop evaluating for now.
    """
    own = cells.row(leader) - cells.floor
    losses = np.array([cells.row(rival)[order] for rival in rivals]) - cells.floor
    n_cases = cells.n_cases
    if cells.ceiling < math.inf:
        span = cells.ceiling - cells.floor
        return _wins((losses - own[order]) / span, -tolerance / span, n_cases, level)

    penalty = cells.penalty - cells.floor
    has_failed, is_beaten = own == penalty, np.zeros(len(rivals), np.bool_)
    if has_failed.any():  # Failures decide first, and the values only between equal counts.
        level /= 2
        is_beaten = _wins((losses == penalty) * 1.0 - has_failed[order], 0.0, n_cases, level)
        own[has_failed], losses[losses == penalty] = 0, 0
    # What the leader loses above a cap is known, and is taken out of the bet.
    top = np.nanmax(own) or tolerance or np.finfo(float).tiny
    cap = top * min(1, _CAP_IN_RMS * math.sqrt(np.nanmean(np.square(own / top))) or 1)
    capped = np.minimum(own, cap)
    fair = (np.nanmean(own - capped) - tolerance) / cap
    excess = np.minimum(losses - capped[order], cap * n_cases) / cap
    fails_as_often = cells.sums(cells.losses == cells.penalty)[rivals] >= has_failed.sum()
    return is_beaten | (fails_as_often & _wins(excess, fair, n_cases, level))


def _wins(excess: Floats, fair: float, n_cases: int, level: float) -> Mask:
    """Whether each row, of values from -1 up, disproves that all cases' mean is at most `fair`."""
    seen = np.arange(excess.shape[1])
    left = n_cases - seen
    # The most that the remaining cases can average. Under -1, it is impossible already.
    odds = (n_cases * fair - (np.cumsum(excess, axis=1) - excess)) / left
    gains = (excess - odds) / np.maximum(1 + odds, 1e-9)
    gains = np.maximum(gains, -1)
    squares = np.square(np.minimum(gains, 1))
    variances = (0.25 + np.cumsum(squares, axis=1) - squares) / (seen + 1)
    stakes = np.sqrt(-2 * math.log(level) * n_cases / variances) / left
    growth = np.log1p(np.minimum(_BOLDNESS * stakes, _LARGEST_STAKE) * gains).cumsum(axis=2)
    wealth = np.tensordot(_SHARES, np.exp(np.minimum(growth, 700)), 1)
    return np.asarray(wealth.max(axis=1) * level >= 1)
