"""Exact farthest-first traversal, pruned by the bounding boxes of a CaseIndex.

A case's *gap* is its distance to the nearest pick (squared, for the Euclidean metric). A node's
*reach* is the largest gap below it, and its *leader* is the position that has it. A new pick can
shrink a gap below a node only if the node's box is nearer than its reach. The distance to a box is
summed like the distance to a case, and rounding is monotonic, so it never exceeds the computed
distance to a case inside: the picks are those of the plain loop, ties included.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, kernel
from roids.compiled.lanes import (
    Lanes,
    absolute,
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
from roids.sampling.case_index import BUCKET, FAN, NO_NODE, CaseIndex

_TAKEN = -1.0  # The gap of a picked or padding position, and the reach of a spare node.


class _Walk(NamedTuple):
    gaps: NDArray[np.float64]  # (buckets × BUCKET,)
    reach: NDArray[np.float64]  # (nodes,)
    leader: NDArray[np.int64]  # (nodes,)
    queue: NDArray[np.int64]  # (groups,) those still to visit for the current pick
    pick: NDArray[np.float64]  # (individuals,) the current pick's coordinates


def farthest_first(
    index: CaseIndex, size: int, stream: np.uint64, euclidean: bool
) -> NDArray[np.int64]:
    """`size` cases in the order picked. Ties go to the earlier case in the stream's order."""
    n_buckets, n_individuals, _ = index.points.shape
    walk = _Walk(
        gaps=np.empty(n_buckets * BUCKET),
        reach=np.empty(len(index.group_of_node)),
        leader=np.empty(len(index.group_of_node), np.int64),
        queue=np.empty(len(index.node_of_group), np.int64),
        pick=np.empty(n_individuals),
    )
    picks = np.empty(size, np.int64)
    _traverse(index, walk, stream, euclidean, picks)
    return picks


@kernel
def _traverse(
    index: CaseIndex, walk: _Walk, stream: np.uint64, euclidean: bool, picks: NDArray[np.int64]
) -> None:
    root = len(index.node_of_group) - 1
    # With every gap infinite, the tie rule makes the first pick the first in the random order.
    for position in range(len(walk.gaps)):
        walk.gaps[position] = np.inf if position < len(index.cases) else _TAKEN
    for node in range(len(walk.reach)):
        walk.reach[node] = _TAKEN
    for bucket in range(len(index.points)):
        walk.reach[bucket], walk.leader[bucket] = _bucket_leader(index, walk, stream, bucket)
    for group in range(root):
        node = index.node_of_group[group]
        walk.reach[node], walk.leader[node] = _group_leader(index, walk, stream, group)

    for count in range(len(picks)):
        _, position = _group_leader(index, walk, stream, root)
        picks[count] = index.cases[position]
        walk.gaps[position] = _TAKEN
        bucket, lane = divmod(position, BUCKET)
        for axis in range(len(walk.pick)):
            walk.pick[axis] = index.points[bucket, axis, lane]
        _shrink_gaps(index, walk, stream, euclidean)
        _renew_leaders(index, walk, stream, bucket)


@inlined
def _shrink_gaps(index: CaseIndex, walk: _Walk, stream: np.uint64, euclidean: bool) -> None:
    walk.queue[0] = len(index.node_of_group) - 1
    visited, queued = 0, 1
    while visited < queued:
        group = walk.queue[visited]
        visited += 1
        reach = load(walk.reach, group * FAN, FAN)
        near = bits(_distances_to_boxes(index, walk.pick, group, euclidean) < reach)
        while near:
            node = group * FAN + lowest_bit(near)
            near &= near - 1
            if node >= len(index.points):
                walk.queue[queued] = index.group_of_node[node]
                queued += 1
            else:
                distances = _distances_to_cases(index, walk.pick, node, euclidean)
                gaps = load(walk.gaps, node * BUCKET, BUCKET)
                store(walk.gaps, node * BUCKET, minimum(distances, gaps))
                _renew_leaders(index, walk, stream, node)


@inlined
def _distances_to_boxes(
    index: CaseIndex, pick: NDArray[np.float64], group: int, euclidean: bool
) -> Lanes:
    distances = splat(0.0, FAN)
    for axis in range(len(pick)):
        row = (group * len(pick) + axis) * FAN
        nearest = minimum(
            maximum(pick[axis], load(index.lower, row, FAN)), load(index.upper, row, FAN)
        )
        step = nearest - pick[axis]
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
def _renew_leaders(index: CaseIndex, walk: _Walk, stream: np.uint64, bucket: int) -> None:
    """If the bucket's leader has lost ground, replace it in every node that it led."""
    former = walk.leader[bucket]
    if walk.gaps[former] == walk.reach[bucket]:
        return
    walk.reach[bucket], walk.leader[bucket] = _bucket_leader(index, walk, stream, bucket)
    group = bucket // FAN
    node = index.node_of_group[group]
    while node != NO_NODE and walk.leader[node] == former:
        walk.reach[node], walk.leader[node] = _group_leader(index, walk, stream, group)
        group = node // FAN
        node = index.node_of_group[group]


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
