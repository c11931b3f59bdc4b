"""SplitMix64 (Steele, Lea and Flood), the one source of randomness in subsets and native runs.

Its output is fixed by its definition, on every machine and with every NumPy. Any output can be
computed without the ones before it, and no two of a stream's first 2^64 outputs are equal.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, kernel

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


def stream_for(purpose: str, seed: int | str, generation: int = 0) -> np.uint64:
    """The starting state of one independent stream. 7 and "7" are the same seed."""
    digest = hashlib.sha256(f"{purpose}:{generation}:{seed}".encode()).digest()
    return np.uint64(int.from_bytes(digest[:8], "big"))


def outputs(stream: np.uint64, indices: NDArray[np.int64]) -> NDArray[np.uint64]:
    words = np.empty(len(indices), np.uint64)
    _fill(stream, indices, words)
    return words


@kernel
def _fill(stream: np.uint64, indices: NDArray[np.int64], words: NDArray[np.uint64]) -> None:
    for position in range(len(indices)):
        words[position] = output(stream, indices[position])


@inlined
def output(stream: np.uint64, index: int) -> np.uint64:
    """The stream's output number `index`, from 0."""
    word = stream + np.uint64(index + 1) * _STEP
    word = (word ^ (word >> np.uint64(30))) * _FIRST_MULTIPLIER
    word = (word ^ (word >> np.uint64(27))) * _SECOND_MULTIPLIER
    return word ^ (word >> np.uint64(31))


@inlined
def uniform(state: NDArray[np.uint64]) -> float:
    """Advance the stream held in `state[0]`, and give a number in [0, 1)."""
    word = output(state[0], 0)
    state[0] += _STEP
    return float(np.int64(word >> np.uint64(11))) * 2.0**-53


@inlined
def below(state: NDArray[np.uint64], bound: int) -> int:
    """Advance the stream held in `state[0]`, and give an integer in [0, bound)."""
    return int(uniform(state) * bound)
