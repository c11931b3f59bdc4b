"""Random orders: index i has the stream's output number i as its key, and low keys come first.

The stream is SplitMix64. Its state is the first eight bytes, big-endian, of the SHA-256 of the text
"{purpose}:{generation}:{seed}". The purpose "cases" gives the first pick, ties between picks and a
random subset. "ties", at generation 0, decides at the outlier cut, and "parents" picks the parents.
Released subsets rest on this, so it never changes.
"""

import numpy as np
from numpy.typing import NDArray

from roids.sampling.acceleration import has_kernels
from roids.streams import output

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

NO_CASES = np.empty(0, np.int64)


def first_in_order(indices: Indices, count: int, stream: np.uint64) -> Indices:
    """The first `count` of `indices` (at least one) in the stream's order."""
    keys = keys_of(indices, stream)
    first = np.argpartition(keys, count - 1)[:count]
    return indices[first[np.argsort(keys[first])]]


def keys_of(indices: Indices, stream: np.uint64) -> NDArray[np.uint64]:
    if has_kernels():
        from roids.compiled.splitmix import outputs

        return outputs(stream, indices)
    keys: NDArray[np.uint64] = output(stream, indices)
    return keys
