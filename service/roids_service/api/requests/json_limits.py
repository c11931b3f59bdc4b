"""Refusing JSON that is too deep or has too many values, at a small part of the cost of parsing.

pydantic's parser can't do it: its limit on depth is fixed, and it builds the whole document, at up
to a hundred times the body's size, before it checks a field.
"""

import numpy as np

from roids_service import limits

# Room for the settings beside a matrix, whose own size is checked exactly once it is parsed.
_OTHER_VALUES = 1000
_MARKS = b'"[{]}'
_AS_DEPTH_STEPS = bytes.maketrans(_MARKS, np.array([0, 1, 1, -1, -1], np.int8).tobytes())
_ALL_BUT_MARKS = bytes(set(range(256)) - set(_MARKS))


def check_json(body: bytes) -> None:
    if b"\\" in body:
        body = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = body.translate(_AS_DEPTH_STEPS, _ALL_BUT_MARKS)
    n_opened = marks.count(1)
    if n_opened > limits.JSON_DEPTH.most:
        steps = np.frombuffer(marks, np.int8)
        is_quoted = np.logical_xor.accumulate(steps == 0)
        # Two bytes a step save memory. A depth passes any useful limit long before it wraps around.
        depth = steps[~is_quoted].cumsum(dtype=np.int16).max(initial=0)
        limits.JSON_DEPTH.check(int(depth), "The body's depth of nesting")
    # Arrays within arrays are values that need no comma.
    n_values = max(body.count(b",") + 1, n_opened)
    if n_values > limits.MATRIX_CELLS.most + _OTHER_VALUES:
        limits.MATRIX_CELLS.check(n_values, "The number of values in the body")
