"""Ways to pick cases: by weight, one from each group, or in turn."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive.losses import Floats
from roids.streams import output, stream_for

NO_CASES = np.empty(0, np.int64)

_GOLDEN = (math.sqrt(5) - 1) / 2
_MOST_ROUNDS = 12


def among(values: Indices, others: Indices) -> NDArray[np.bool_]:
    """`np.isin`, at a fifth of its cost for a few values."""
    if not len(others):
        return np.zeros(len(values), np.bool_)
    others = np.sort(others)
    return np.asarray(others.take(others.searchsorted(values), mode="clip") == values)


def by_weight(weights: Floats, count: int, stream: np.uint64) -> Indices:
    """Up to `count` different places, at equal steps of weight from a random start."""
    start, picks = (int(stream) >> 11) / 2**53, NO_CASES
    for _ in range(_MOST_ROUNDS):
        ends = weights.cumsum()
        if not (count and len(ends) and ends[-1] > 0):
            return picks
        places = ends.searchsorted((np.arange(count) + start) * (ends[-1] / count), "right")
        if len(set(places.tolist()) - {len(ends)}) < count:  # A weight is more than a step.
            places = np.unique(places[places < len(ends)])
        picks = np.concatenate([picks, places])
        if not (count := count - len(places)):
            return picks
        weights = weights.copy()
        weights[places] = 0.0
    rest = np.argsort(-weights, kind="stable")[:count]
    return np.concatenate([picks, rest[weights[rest] > 0]])


def one_of_each(groups: Indices, weights: Floats, stream: np.uint64) -> Indices:
    """A place in each of the groups that have any weight, by weight."""
    order = np.flatnonzero(weights > 0)
    order = order[np.argsort(groups[order], kind="stable")]
    _, starts, counts = np.unique(groups[order], return_index=True, return_counts=True)
    ends = np.concatenate([[0.0], np.cumsum(weights[order], dtype=np.float64)])
    low, high = ends[starts], ends[starts + counts]
    shares = (output(stream, np.arange(len(starts))) >> np.uint64(11)) / 2.0**53
    points = low + shares * (high - low)
    places = np.clip(np.searchsorted(ends, points, "right") - 1, starts, starts + counts - 1)
    return np.asarray(order[places])


def sweep(seed: int | str, n_cases: int, position: int, count: int) -> Indices:
    """Part of an endless round of the cases, in which any `n_cases` in a row are all different.

    Its stride is about 0.6 of the cases, so a short part is spread over a sorted table too.
    """
    word = int(stream_for("adaptive sweep", seed))
    stride = int(n_cases * _GOLDEN) + (word >> 32) % (n_cases // 50 + 1)
    while math.gcd(stride, n_cases) != 1:
        stride += 1
    first = (word + position * stride) % n_cases
    steps = np.arange(min(count, n_cases), dtype=np.int64 if n_cases < 2**31 else object)
    return np.asarray((first + steps * stride) % n_cases, np.int64)


def any_of_each(
    groups: Indices, is_wanted: NDArray[np.bool_], shunned: Indices, stream: np.uint64
) -> Indices:
    """A random place in each wanted group: one of `shunned` only if the group has no other."""
    shift = np.uint64(len(groups).bit_length())
    places = np.arange(len(groups))
    keys: NDArray[Any] = output(stream, places) >> (shift + np.uint64(1)) << shift | places.view(
        np.uint64
    )
    keys[shunned] |= np.uint64(1 << 63)
    least = np.full(len(is_wanted), np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, groups, keys)
    return np.asarray(least[is_wanted] & ((np.uint64(1) << shift) - np.uint64(1)), np.int64)
