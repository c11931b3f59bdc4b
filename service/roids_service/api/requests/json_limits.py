"""Refusing JSON that is too deep or has too many values, at a small part of the cost of parsing.

pydantic's parser can't do it: its limit on depth is fixed, and it builds the whole document, at
about 100 bytes for each value, before it checks a field.
"""

import numpy as np

from roids.errors import InvalidInputError
from roids_service import limits

_MOST_FIELDS = 5_000  # Each unknown one would get a message of its own.
_ALL_BUT_MARKS = bytes(set(range(256)) - set(b'"[{]},:'))
_AS_DEPTH_STEPS = bytes.maketrans(b'"[{]}', np.array([0, 1, 1, -1, -1], np.int8).tobytes())


def check_json(body: bytes) -> int:
    """Gives about how many values it has."""
    if b"\\" in body:
        body = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = body.translate(None, _ALL_BUT_MARKS)
    brackets = marks.translate(_AS_DEPTH_STEPS, b",:")
    n_opened = brackets.count(1)
    if n_opened > limits.JSON_DEPTH.most:
        steps = np.frombuffer(brackets, np.int8)
        is_quoted = np.logical_xor.accumulate(steps == 0)
        # Two bytes a step save memory. A depth passes any useful limit long before it wraps around.
        depth = steps[~is_quoted].cumsum(dtype=np.int16).max(initial=0)
        limits.JSON_DEPTH.check(int(depth), "The body's depth of nesting")
    # An array is a value too, and takes as much memory as two.
    n_values = marks.count(b",") + 2 * n_opened
    limits.JSON_VALUES.check(n_values, "The number of values in the body")
    if marks.count(b":") > _MOST_FIELDS and _n_fields(marks) > _MOST_FIELDS:
        raise InvalidInputError(
            "invalid_request",
            "The body has far more fields than any request. See /docs.",
        )
    return n_values


def _n_fields(marks: bytes) -> int:
    codes = np.frombuffer(marks, np.uint8)
    return int(np.count_nonzero(codes[~np.logical_xor.accumulate(codes == ord('"'))] == ord(":")))
