"""Arrays of numbers, texts and gaps, in which equal cells share one object.

A float of its own takes 32 bytes, which is 16 times the `1,` that stood for it in a body.
"""

import pickle
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 2**15

Coded = tuple[list[Any], NDArray[np.uint16]]  # The distinct cells, and which of them each one is.


def coded(cells: NDArray[Any]) -> list[Coded]:
    flat, blocks = cells.ravel(), []
    for start in range(0, len(flat), _BLOCK):
        block = flat[start : start + _BLOCK].tolist()
        # 1.0 equals True, and 0.0 equals -0.0, but they are other cells.
        keys = [cell if type(cell) is float and cell else repr(cell) for cell in block]
        distinct = dict(zip(keys, block, strict=True))
        code_of = {key: code for code, key in enumerate(distinct)}
        codes = np.fromiter(map(code_of.__getitem__, keys), np.uint16, len(keys))
        blocks.append((list(distinct.values()), codes))
    return blocks


def decoded(blocks: Iterable[Coded], shape: tuple[int, ...]) -> NDArray[Any]:
    cells = np.empty(shape, object)
    flat, start = cells.reshape(-1), 0
    for distinct, codes in blocks:
        flat[start : start + len(codes)] = np.array(distinct, object)[codes]
        start += len(codes)
    return cells


class Pickler(pickle.Pickler):
    """Python's own would make an object of each float again."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is np.ndarray and value.dtype == object:
            return decoded, (coded(value), value.shape)
        return NotImplemented
