"""Drawing cases with known chances, so that a weighted mean estimates the mean of all cases."""

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Floats, Indices


def lined_up(levels: NDArray[np.floating], stream: np.uint64) -> Indices:
    """The places from the lowest level to the highest. Near ties fall at random."""
    # Sorting keys that end in their place is several times as fast as `argsort`.
    width = len(levels).bit_length()
    keys = (levels - levels.min()).astype(np.float32).view(np.int32).astype(np.int64) >> 12 << 44
    keys |= (np.random.PCG64(stream).random_raw(len(levels)) >> 20 + width << width).view(np.int64)
    keys |= np.arange(len(levels))
    keys.sort()
    return np.asarray(keys & (2**width - 1))


def chances(shares: Floats, count: int) -> Floats:
    """In proportion to `shares`, but none over 1, and `count` in all."""
    found: Floats = shares * (count / shares.sum())
    while found.max() > 1:
        is_sure = found >= 1
        rest = np.where(is_sure, 0, shares)
        found = np.where(is_sure, 1, rest * ((count - is_sure.sum()) / (rest.sum() or 1)))
    return found


def drawn(
    shares: Floats, count: int, stream: np.uint64, sure: Indices, groups: Indices | None
) -> tuple[Indices, Floats]:
    """`count` places, and the chance that each had.

    They hold `sure`, and one of each group that it lacks. The others lie at equal steps of chance
    from a random start, so that every subset has its share of each part of the line.
    """
    first = np.ones(len(sure))
    if groups is not None:
        clocks = np.random.default_rng(stream).exponential(size=len(shares)) / shares
        order = np.lexsort((clocks, groups))
        leaders = order[np.unique(groups[order], return_index=True)[1]]
        leaders = leaders[~np.isin(groups[leaders], groups[sure])]
        early = shares / np.bincount(groups, shares)[groups] * ~np.isin(groups, groups[sure])
        early[sure], sure = 1, np.concatenate([sure, leaders])
        first = early[sure]
    if not (count := count - len(sure)):
        return sure, first
    rest = shares.copy()
    rest[sure] = 0
    later = chances(rest, count)
    ends = np.ceil(later * 2**31).cumsum()  # In whole numbers, no place is hit twice.
    steps = np.arange(count) * 2**31 + (int(stream) >> 33)
    places = np.concatenate([sure, ends.searchsorted(steps, "right")])
    later[sure] = np.minimum(shares[sure] * (count / rest.sum()), 1)
    first = np.append(first, np.zeros(count)) if groups is None else early[places]
    return places, first + (1 - first) * later[places]
