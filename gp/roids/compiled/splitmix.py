"""The random streams of `roids.streams`, for compiled code."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from roids import streams
from roids.compiled.jit import inlined, kernel
from roids.streams import STEP

output: Callable[[np.uint64, int], np.uint64] = inlined(streams.output)


def outputs(stream: np.uint64, indices: NDArray[np.int64]) -> NDArray[np.uint64]:
    words = np.empty(len(indices), np.uint64)
    _fill(stream, indices, words)
    return words


@kernel
def _fill(stream: np.uint64, indices: NDArray[np.int64], words: NDArray[np.uint64]) -> None:
    for position in range(len(indices)):
        words[position] = output(stream, indices[position])


@inlined
def uniform(state: NDArray[np.uint64]) -> float:
    """Advance the stream held in `state[0]`, and give a number in [0, 1)."""
    word = output(state[0], 0)
    state[0] += STEP
    return float(np.int64(word >> np.uint64(11))) * 2.0**-53


@inlined
def below(state: NDArray[np.uint64], bound: int) -> int:
    """Advance the stream held in `state[0]`, and give an integer in [0, bound)."""
    return int(uniform(state) * bound)
