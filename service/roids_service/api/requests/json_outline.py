"""Finding the long arrays of a JSON text and cutting them up, without parsing it.

Nothing here judges the text. Every byte that is not a separator goes on to a real parser.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from roids.errors import InvalidInputError, shortened

_PIECE_BYTES = 2**15
_FIRST_PIECE_BYTES = 64  # The first piece stands in for its array while the others are validated.
_BLOCK_BYTES = 2**18
_MOST_MEMBERS = 100
_DEEPEST_OBJECT = 2

_STEPS = bytes((byte in b"[{") - (byte in b"]}") & 0xFF for byte in range(256))
_KEY = re.compile(rb'[ \t\r\n]*+("(?:[^"\\]|\\.){0,200}+")[ \t\r\n]*+:[ \t\r\n]*+', re.DOTALL)
_SPACE = re.compile(rb"[ \t\r\n]*+")


@dataclass(frozen=True)
class LongArray:
    path: tuple[str, ...]
    start: int
    end: int


@dataclass(frozen=True)
class Piece:
    """An array of some items from `row` on, or of one row that holds some from `column` on."""

    text: bytes
    row: int
    column: int | None = None


class Outline:
    def __init__(self, body: bytes) -> None:
        self._body = body
        # For each byte: the depth after it, and that depth again if it is a comma and else 0.
        self._depths, self._commas = bytearray(), bytearray()
        plain = body.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in body else body
        was_quoted, depth = False, 0
        for start in range(0, len(plain), _BLOCK_BYTES):
            block = plain[start : start + _BLOCK_BYTES]
            codes = np.frombuffer(block, np.uint8)
            steps = np.frombuffer(block.translate(_STEPS), np.uint8)
            is_comma = codes == ord(",")
            if was_quoted or b'"' in block:
                is_bare = np.logical_xor.accumulate(codes == ord('"')) == was_quoted
                steps, is_comma, was_quoted = steps * is_bare, is_comma & is_bare, not is_bare[-1]
            depths = steps.cumsum(dtype=np.uint8) + np.uint8(depth)
            depth = int(depths[-1])
            self._depths += depths.data
            self._commas += (depths * is_comma).data

    def long_arrays(self) -> list[LongArray]:
        """Those that are fields of the outermost object, or of an object in it."""
        start = self._after_space(0)
        if self._body[start : start + 1] != b"{":
            raise InvalidInputError("invalid_request", "The body: it should be a JSON object.")
        return list(self._arrays_in(start, ()))

    def pieces(self, array: LongArray) -> Iterator[Piece]:
        depth, row = len(array.path) + 1, 0
        for start, end, count in self._runs(array.start, array.end, depth):
            first = self._after_space(start)
            if end - start > _PIECE_BYTES and self._is_array(first, end, depth + 1):
                column = 0
                for left, right, n_cells in self._runs(
                    first, self._end(first, depth + 1), depth + 1
                ):
                    yield Piece(b"[[%b]]" % self._body[left:right], row, column)
                    column += n_cells
            else:
                yield Piece(b"[%b]" % self._body[start:end], row)
            row += count

    def _arrays_in(self, start: int, path: tuple[str, ...]) -> Iterator[LongArray]:
        depth = len(path) + 1
        members = islice(self._members(start, self._end(start, depth), depth), _MOST_MEMBERS + 1)
        names: set[str] = set()
        for left, right in members:
            if (key := _KEY.match(self._body, left)) is None:
                continue
            name = _name(key[1])
            if name in names or len(names) == _MOST_MEMBERS:
                cause = "it is in the body twice" if name in names else "there are too many fields"
                raise InvalidInputError("invalid_request", f"{shortened(name)}: {cause}.")
            names.add(name)
            if right - key.end() <= _PIECE_BYTES:
                continue
            if self._body[key.end()] == ord("{") and depth < _DEEPEST_OBJECT:
                yield from self._arrays_in(key.end(), (*path, name))
            elif self._is_array(key.end(), right, depth + 1):
                yield LongArray((*path, name), key.end(), self._end(key.end(), depth + 1))

    def _members(self, start: int, end: int, depth: int) -> Iterator[tuple[int, int]]:
        while (comma := self._commas.find(depth, start + 1, end)) >= 0:
            yield start + 1, comma
            start = comma
        yield start + 1, end - 1

    def _runs(self, start: int, end: int, depth: int) -> Iterator[tuple[int, int, int]]:
        """Where each run of an array's items starts and ends, and their number.

        An item that is longer than a piece is a run by itself.
        """
        first = left = start + 1
        last, room = end - 1, _FIRST_PIECE_BYTES
        while left <= last:
            right = last if last - left <= room else self._commas.rfind(depth, left, left + room)
            if right < 0:
                right = self._commas.find(depth, left, last)
            if right < 0:
                right = last
            if self._after_space(left) >= right and (left, right) != (first, last):
                raise _not_json("an array has a comma too many")
            yield left, right, self._commas.count(depth, left, right) + 1
            left, room = right + 1, _PIECE_BYTES

    def _is_array(self, start: int, limit: int, depth: int) -> bool:
        """Whether one array, and nothing else, lies between the two."""
        if self._body[start] != ord("["):
            return False
        end = self._end(start, depth)
        return self._body[end - 1] == ord("]") and self._after_space(end) == limit

    def _end(self, start: int, depth: int) -> int:
        closing = self._depths.find(depth - 1, start)
        if closing < 0:
            raise _not_json("it ends before all its brackets are closed")
        return closing + 1

    def _after_space(self, position: int) -> int:
        space = _SPACE.match(self._body, position)
        return space.end() if space else position


def _name(key: bytes) -> str:
    try:
        return str(json.loads(key.decode()))
    except ValueError:
        raise _not_json("the name of a field is malformed") from None


def _not_json(cause: str) -> InvalidInputError:
    return InvalidInputError("invalid_json", f"The body is not valid JSON in UTF-8: {cause}.")
