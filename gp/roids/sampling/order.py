"""Random orders: index i has the stream's output number i as its key, and low keys come first."""

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import kernel
from roids.compiled.splitmix import output


def first_in_order(indices: NDArray[np.int64], count: int, stream: np.uint64) -> NDArray[np.int64]:
    """The first `count` of `indices` (at least one) in the stream's order."""
    keys = np.empty(len(indices), np.uint64)
    _fill_keys(indices, stream, keys)
    first = np.argpartition(keys, count - 1)[:count]
    return indices[first[np.argsort(keys[first])]]


@kernel
def _fill_keys(indices: NDArray[np.int64], stream: np.uint64, keys: NDArray[np.uint64]) -> None:
    for position in range(len(indices)):
        keys[position] = output(stream, indices[position])
