"""Exact farthest-first traversal, pruned by the bounding boxes of a CaseIndex.

A case's *gap* is its distance to the nearest pick (squared, for the Euclidean metric). A node's
*reach* is the largest gap below it, and its *leader* is the position that has it. A new pick can
shrink a gap below a node only if the node's box is nearer than its reach. The distance to a box is
summed like the distance to a case, and rounding is monotonic, so it never exceeds the computed
distance to a case inside: the picks are those of the plain loop, ties included.

A pick is a short chain of dependent steps, so latency limits the speed. Each step therefore takes
a whole level of the tree, and fills its queue without branching, so that the work overlaps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, kernel
from roids.compiled.lanes import (
    Lanes,
    absolute,
    aligned_empty,
    bits,
    largest,
    load,
    lowest_bit,
    maximum,
    minimum,
    splat,
    store,
)
from roids.compiled.splitmix import output
from roids.sampling.samplers.traversal.case_index import BUCKET, FAN, CaseIndex, build_index

_TAKEN = -1.0  # The gap of a picked or padding position, and the reach of a spare node.


class _Walk(NamedTuple):
    gaps: NDArray[np.float64]  # (buckets × BUCKET,)
    reach: NDArray[np.float64]  # (nodes,)
    leader: NDArray[np.int64]  # (nodes,)
    queue: NDArray[np.int64]  # (nodes + 1,) the nodes in hand on one level, in ascending order
    above: NDArray[np.int64]  # (nodes + 1,) the same for the level above
    pick: NDArray[np.float64]  # (individuals,) the current pick's coordinates


class TreeTraversal:
    def __init__(
        self, coordinates: NDArray[np.float64], cases: NDArray[np.int64], size: int, euclidean: bool
    ) -> None:
        self._index = build_index(coordinates, cases, size)
        self._euclidean = euclidean

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self._index)

    def picks(self, size: int, stream: np.uint64) -> NDArray[np.int64]:
        n_buckets, n_individuals, _ = self._index.points.shape
        n_nodes = len(self._index.lower) * FAN
        walk = _Walk(
            gaps=aligned_empty(n_buckets * BUCKET),
            reach=aligned_empty(n_nodes),
            leader=np.empty(n_nodes, np.int64),
            queue=np.empty(n_nodes + 1, np.int64),
            above=np.empty(n_nodes + 1, np.int64),
            pick=np.empty(n_individuals),
        )
        picks = np.empty(size, np.int64)
        _traverse(self._index, walk, stream, self._euclidean, picks)
        return picks


@kernel
def _traverse(
    index: CaseIndex, walk: _Walk, stream: np.uint64, euclidean: bool, picks: NDArray[np.int64]
) -> None:
    # With every gap infinite, the tie rule makes the first pick the first in the random order.
    for position in range(len(walk.gaps)):
        walk.gaps[position] = np.inf if position < len(index.cases) else _TAKEN
    for node in range(len(walk.reach)):
        walk.reach[node], walk.queue[node] = _TAKEN, node
    n_stale = len(index.points)

    for count in range(len(picks)):
        gap, position = _renew_leaders(index, walk, stream, n_stale)
        picks[count] = index.cases[position]
        walk.gaps[position] = _TAKEN
        if gap == 0:  # No gap is left to shrink.
            walk.queue[0], n_stale = position // BUCKET, 1
            continue
        for axis in range(len(walk.pick)):
            walk.pick[axis] = index.points[position // BUCKET, axis, position % BUCKET]
        n_stale = _shrink_gaps(index, walk, _queue_near_buckets(index, walk, euclidean), euclidean)


@inlined
def _queue_near_buckets(index: CaseIndex, walk: _Walk, euclidean: bool) -> int:
    """Queue the buckets in which the pick may shrink a gap, and give their number."""
    n_levels = len(index.first_groups)
    queue, above = (walk.above, walk.queue) if n_levels % 2 else (walk.queue, walk.above)
    queue[0], n_queued = 0, 1
    for level in range(n_levels - 1, -1, -1):
        queue, above, n_above, n_queued = above, queue, n_queued, 0
        for entry in range(n_above):
            group = index.first_groups[level] + above[entry]
            reach = load(walk.reach, group * FAN, FAN)
            near = bits(_distances_to_boxes(index, walk.pick, group, euclidean) < reach)
            first = above[entry] * FAN
            for lane in range(FAN):
                queue[np.uint64(n_queued)] = first + lane
                n_queued += near >> lane & 1
    return n_queued


@inlined
def _shrink_gaps(index: CaseIndex, walk: _Walk, n_queued: int, euclidean: bool) -> int:
    """Leave in the queue the buckets whose leader has lost ground, and give their number."""
    n_stale = 0
    for entry in range(n_queued):
        bucket = walk.queue[entry]
        distances = _distances_to_cases(index, walk.pick, bucket, euclidean)
        gaps = minimum(distances, load(walk.gaps, bucket * BUCKET, BUCKET))
        store(walk.gaps, bucket * BUCKET, gaps)
        walk.queue[n_stale] = bucket
        n_stale += walk.gaps[walk.leader[bucket]] != walk.reach[bucket]
    return n_stale


@inlined
def _renew_leaders(
    index: CaseIndex, walk: _Walk, stream: np.uint64, n_stale: int
) -> tuple[float, int]:
    """Renew the queued buckets and all above them. Gives the largest gap, and its position."""
    queue = walk.queue
    for entry in range(n_stale):
        bucket = queue[entry]
        walk.reach[bucket], walk.leader[bucket] = _bucket_leader(index, walk, stream, bucket)
    for level in range(len(index.first_groups) - 1):
        n_below, n_stale, previous = n_stale, 0, -1
        for entry in range(n_below):
            parent = queue[entry] // FAN
            queue[n_stale] = parent
            n_stale += parent != previous
            previous = parent
        for entry in range(n_stale):
            group = index.first_groups[level] + queue[entry]
            node = index.first_groups[level + 1] * FAN + queue[entry]
            walk.reach[node], walk.leader[node] = _group_leader(index, walk, stream, group)
    return _group_leader(index, walk, stream, len(index.lower) - 1)


@inlined
def _distances_to_boxes(
    index: CaseIndex, pick: NDArray[np.float64], group: int, euclidean: bool
) -> Lanes:
    distances = splat(0.0, FAN)
    for axis in range(len(pick)):
        row = (group * len(pick) + axis) * FAN
        lower, upper = load(index.lower, row, FAN), load(index.upper, row, FAN)
        step = minimum(maximum(pick[axis], lower), upper) - pick[axis]
        distances = distances + (step * step if euclidean else absolute(step))
    return distances


@inlined
def _distances_to_cases(
    index: CaseIndex, pick: NDArray[np.float64], bucket: int, euclidean: bool
) -> Lanes:
    distances = splat(0.0, BUCKET)
    for axis in range(len(pick)):
        step = load(index.points, (bucket * len(pick) + axis) * BUCKET, BUCKET) - pick[axis]
        distances = distances + (step * step if euclidean else absolute(step))
    return distances


@inlined
def _bucket_leader(
    index: CaseIndex, walk: _Walk, stream: np.uint64, bucket: int
) -> tuple[float, int]:
    gaps = load(walk.gaps, bucket * BUCKET, BUCKET)
    reach = largest(gaps)
    tied = bits(gaps == reach)
    leader = bucket * BUCKET + lowest_bit(tied)
    while tied & (tied - 1) != 0 and reach != _TAKEN:
        tied &= tied - 1
        leader = _earlier(index.cases, stream, leader, bucket * BUCKET + lowest_bit(tied))
    return reach, leader


@inlined
def _group_leader(
    index: CaseIndex, walk: _Walk, stream: np.uint64, group: int
) -> tuple[float, int]:
    reaches = load(walk.reach, group * FAN, FAN)
    reach = largest(reaches)
    tied = bits(reaches == reach)
    leader = walk.leader[group * FAN + lowest_bit(tied)]
    while tied & (tied - 1) != 0 and reach != _TAKEN:
        tied &= tied - 1
        leader = _earlier(index.cases, stream, leader, walk.leader[group * FAN + lowest_bit(tied)])
    return reach, leader


@inlined
def _earlier(cases: NDArray[np.int64], stream: np.uint64, first: int, second: int) -> int:
    return first if output(stream, cases[first]) < output(stream, cases[second]) else second
