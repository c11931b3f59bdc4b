"""A k-d tree over the kept cases, laid out for SIMD.

The cases are sorted so that near ones sit together, and cut into buckets of BUCKET positions; the
last is padded with copies of the last case. The buckets are the *nodes* of level 0. FAN nodes in a
row form a *group*, and each group is a node of the next level, up to a level with one group. Spare
nodes fill each level up to whole groups. The levels are stored one after another, so node n is lane
n % FAN of group n // FAN. A node has the bounding box of all the cases below it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, int64, kernel
from roids.compiled.lanes import aligned_empty, largest, load, smallest
from roids.compiled.splitmix import output

BUCKET = 64
FAN = 8

_SPREAD_SAMPLE = 32
# The sort only serves speed, so a selection that meets bad pivots may give up.
_MOST_PIVOTS = 48
# With this few picks, scanning every case for each is cheaper than sorting.
_PICKS_WORTH_A_SORT = 40


class CaseIndex(NamedTuple):
    cases: NDArray[np.int64]  # (positions,) the case at each position, without the padding
    points: NDArray[np.float64]  # (buckets, individuals, BUCKET)
    lower: NDArray[np.float64]  # (groups, individuals, FAN)
    upper: NDArray[np.float64]  # (groups, individuals, FAN)
    first_groups: NDArray[np.int64]  # (levels,) where each level starts


def build_index(
    coordinates: NDArray[np.float64], cases: NDArray[np.int64], picks: int
) -> CaseIndex:
    """Index `cases`, whose `coordinates` are (individuals, cases), for subsets of `picks`."""
    n_individuals, n_cases = coordinates.shape
    order = np.arange(n_cases)
    if picks >= _PICKS_WORTH_A_SORT:
        _sort_into_cells(coordinates, order, np.empty(n_cases))
    n_buckets = -(-n_cases // BUCKET)
    first_groups, n_nodes = [0], n_buckets
    while (n_nodes := -(-n_nodes // FAN)) > 1:
        first_groups.append(first_groups[-1] + n_nodes)
    n_groups = first_groups[-1] + 1
    index = CaseIndex(
        cases=cases[order],
        points=aligned_empty(n_buckets, n_individuals, BUCKET),
        lower=aligned_empty(n_groups, n_individuals, FAN),
        upper=aligned_empty(n_groups, n_individuals, FAN),
        first_groups=np.array(first_groups),
    )
    index.lower.fill(np.inf)
    index.upper.fill(-np.inf)
    _fill(index, coordinates, order)
    return index


@kernel
def _sort_into_cells(
    coordinates: NDArray[np.float64], order: NDArray[np.int64], values: NDArray[np.float64]
) -> None:
    """Halve every aligned span along its widest axis, from the whole down to pairs of buckets."""
    half = BUCKET
    while 2 * half < len(order):
        half *= 2
    while half >= BUCKET:
        for start in range(0, len(order) - half, 2 * half):
            stop = min(start + 2 * half, len(order))
            axis = coordinates[_widest_axis(coordinates, order[start:stop])]
            for position in range(start, stop):
                values[position] = axis[order[position]]
            _select(values[start:stop], order[start:stop], half)
        half //= 2


@inlined
def _widest_axis(coordinates: NDArray[np.float64], members: NDArray[np.int64]) -> int:
    widest, widest_spread = 0, -1.0
    for axis in range(len(coordinates)):
        low, high = np.inf, -np.inf
        for position in range(0, len(members), len(members) // _SPREAD_SAMPLE):
            value = coordinates[axis, members[position]]
            low, high = min(low, value), max(high, value)
        if high - low > widest_spread:
            widest, widest_spread = axis, high - low
    return widest


@inlined
def _select(values: NDArray[np.float64], members: NDArray[np.int64], count: int) -> None:
    """Quickselect: move the `count` lowest values to the front, and their members with them."""
    start, stop = 0, len(values)
    for attempt in range(_MOST_PIVOTS):
        if not start < count < stop:
            return
        draw = int64(output(np.uint64(stop), attempt) >> np.uint64(1))
        pivot = values[start + draw % (stop - start)]
        cut = start + _partition(values[start:stop], members[start:stop], pivot)
        if cut == start:  # The pivot is the lowest value: split off all that equal it.
            above = np.nextafter(pivot, np.inf)
            start += _partition(values[start:stop], members[start:stop], above)
        elif cut <= count:
            start = cut
        else:
            stop = cut


@inlined
def _partition(values: NDArray[np.float64], members: NDArray[np.int64], pivot: float) -> int:
    """Move the values under `pivot` to the front, without a branch to mispredict."""
    cut = np.uint64(0)
    for position in range(len(values)):
        value, member = values[position], members[position]
        values[position], members[position] = values[cut], members[cut]
        values[cut], members[cut] = value, member
        cut += np.uint64(value < pivot)
    return int64(cut)


@kernel
def _fill(index: CaseIndex, coordinates: NDArray[np.float64], order: NDArray[np.int64]) -> None:
    n_buckets, n_axes, _ = index.points.shape
    for axis in range(n_axes):
        for bucket in range(n_buckets):
            for lane in range(BUCKET):
                member = order[min(bucket * BUCKET + lane, len(order) - 1)]
                index.points[bucket, axis, lane] = coordinates[axis, member]
            values = load(index.points[bucket, axis], 0, BUCKET)
            index.lower[bucket // FAN, axis, bucket % FAN] = smallest(values)
            index.upper[bucket // FAN, axis, bucket % FAN] = largest(values)
        for level in range(len(index.first_groups) - 1):
            start, stop = index.first_groups[level], index.first_groups[level + 1]
            for group in range(start, stop):
                above, lane = divmod(stop * FAN + group - start, FAN)
                index.lower[above, axis, lane] = smallest(load(index.lower[group, axis], 0, FAN))
                index.upper[above, axis, lane] = largest(load(index.upper[group, axis], 0, FAN))
