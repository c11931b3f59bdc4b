"""Refusing JSON that is too deep or has too many values, at a small part of the cost of parsing."""

import numpy as np

from roids_service import limits

# Room for the settings beside a matrix, whose own size is checked exactly once it is parsed.
_OTHER_VALUES = 1000
_BLOCK = 2**20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEPS = np.zeros(256, np.int32)
_DEPTH_STEPS[list(b"[{")] = 1
_DEPTH_STEPS[list(b"]}")] = -1


def check_json(body: bytes) -> None:
    commas = body.count(b",")
    if commas > limits.MATRIX_CELLS.most + _OTHER_VALUES:
        limits.MATRIX_CELLS.check(commas + 1, "The number of values in the body")
    _check_depth(body)


def _check_depth(body: bytes) -> None:
    if b"\\" in body:
        body = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = body.translate(None, _NOT_STRUCTURE)
    if marks.count(b"[") + marks.count(b"{") <= limits.JSON_DEPTH.most:
        return
    depth = quotes = 0
    for start in range(0, len(marks), _BLOCK):
        block = np.frombuffer(marks[start : start + _BLOCK], np.uint8)
        quotes_so_far = quotes + np.cumsum(block == ord('"'))
        depths = depth + np.cumsum(_DEPTH_STEPS[block] * (quotes_so_far % 2 == 0))
        limits.JSON_DEPTH.check(int(depths.max()), "The body's depth of nesting")
        depth, quotes = int(depths[-1]), int(quotes_so_far[-1])
