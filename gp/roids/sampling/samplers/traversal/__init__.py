"""Farthest-first traversal: each pick is the case whose nearest earlier pick is farthest away."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from roids.sampling.acceleration import has_kernels
from roids.sampling.order import Indices


class Traversal(Protocol):
    """Cases, arranged so that subsets are quick to pick. Threads may share it."""

    @property
    def nbytes(self) -> int: ...

    def picks(self, size: int, stream: np.uint64) -> Indices:
        """`size` cases in the order picked. Ties go to the earlier case in the stream's order."""


def arrange(
    coordinates: NDArray[np.float64], cases: Indices, size: int, *, euclidean: bool
) -> Traversal:
    """Prepare `cases`, whose `coordinates` are (individuals, cases), for subsets of `size`."""
    if has_kernels():
        from roids.sampling.samplers.traversal.farthest_first import TreeTraversal

        return TreeTraversal(coordinates, cases, size, euclidean)
    from roids.sampling.samplers.traversal.slabs import SlabTraversal

    return SlabTraversal(coordinates, cases, euclidean)
