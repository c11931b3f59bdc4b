"""Random orders: index i has the stream's output number i as its key, and low keys come first."""

import numpy as np
from numpy.typing import NDArray

from roids.compiled.splitmix import outputs


def first_in_order(indices: NDArray[np.int64], count: int, stream: np.uint64) -> NDArray[np.int64]:
    """The first `count` of `indices` (at least one) in the stream's order."""
    keys = outputs(stream, indices)
    first = np.argpartition(keys, count - 1)[:count]
    return indices[first[np.argsort(keys[first])]]
