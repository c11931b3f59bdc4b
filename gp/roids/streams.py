"""SplitMix64 (Steele, Lea and Flood), the one source of randomness in subsets and compiled runs.

Its output is fixed by its definition, on every machine and with every NumPy. Any output can be
computed without the ones before it, and no two of a stream's first 2^64 outputs are equal.
"""

import hashlib
from typing import Any

import numpy as np

STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


def stream_for(purpose: str, seed: int | str, generation: int = 0) -> np.uint64:
    """The starting state of one independent stream. 7 and "7" are the same seed."""
    digest = hashlib.sha256(f"{purpose}:{generation}:{seed}".encode()).digest()
    return np.uint64(int.from_bytes(digest[:8], "big"))


def output(stream: np.uint64, index: Any) -> Any:
    """The stream's output number `index`, from 0: for an array in NumPy, for one when compiled."""
    word = stream + np.uint64(index + 1) * STEP
    word = (word ^ (word >> np.uint64(30))) * _FIRST_MULTIPLIER
    word = (word ^ (word >> np.uint64(27))) * _SECOND_MULTIPLIER
    return word ^ (word >> np.uint64(31))
