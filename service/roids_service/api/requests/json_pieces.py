"""Validating a large JSON body a piece at a time.

In one go, pydantic takes up to sixty times a body's size, and far more for a list of faults. So
each long array is cut into pieces. The body is validated again and again, with one piece in the
place of its array, and what comes of the pieces is put together. A request model therefore must
not compare the lengths of its arrays itself.
"""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from roids.errors import InvalidInputError
from roids_service.api.requests.json_limits import check_json
from roids_service.api.requests.json_outline import LongArray, Outline, Piece
from roids_service.api.requests.validation import Model, describe, faults_of, from_json, refusal
from roids_service.processes.mixed_arrays import Coded, coded, decoded

_MOST_VALUES_WHOLE = 20_000
_MOST_VALUES_BESIDE = 100_000
_MOST_FIELDS = 5_000


def parse_json(model: type[Model], body: bytes) -> Model:
    check_json(body)
    if _n_values(body) <= _MOST_VALUES_WHOLE:
        return from_json(model, body)
    outline = Outline(body)
    arrays = outline.long_arrays()
    parts: list[bytes] = []  # The text between the arrays, and the first piece of each.
    position = 0
    for array in arrays:
        parts += [body[position : array.start], next(outline.pieces(array)).text]
        position = array.end
    parts.append(body[position:])
    request = _validated(model, parts)
    for number, array in enumerate(arrays):
        before, after = b"".join(parts[: 2 * number + 1]), b"".join(parts[2 * number + 2 :])
        values = (
            (piece, _at(_validated(model, [before, piece.text, after], piece), array.path))
            for piece in outline.pieces(array)
        )
        _put(_at(request, array.path[:-1]), array.path[-1], _joined(array, values))
    return request


def _n_values(text: bytes) -> int:
    return text.count(b",") + text.count(b"[")


def _validated(model: type[Model], parts: Sequence[bytes], piece: Piece | None = None) -> Model:
    text = b"".join(parts)
    if _n_values(text) > _MOST_VALUES_BESIDE or text.count(b'":') > _MOST_FIELDS:
        raise InvalidInputError(
            "invalid_request",
            "The body has far more fields or nested values than any request. Check it against "
            "/docs.",
        )
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        faults = [_in_the_whole(fault, piece) for fault in faults_of(error)]
        raise refusal(faults) from None


def _in_the_whole(fault: Mapping[str, Any], piece: Piece | None) -> Mapping[str, Any]:
    """The fault, with rows and columns counted from the array's start."""
    message = re.sub(r" at line \d+ column \d+$", "", fault["msg"])
    if piece is None:
        return {**fault, "msg": message}
    offsets = iter((piece.row, piece.column or 0))
    place = [part + next(offsets, 0) if isinstance(part, int) else part for part in fault["loc"]]
    message = re.sub(r"(?<=row )\d+", lambda row: str(int(row[0]) + piece.row), message)
    return {**fault, "loc": place, "msg": message}


def _at(request: BaseModel, path: Sequence[str]) -> Any:
    return functools.reduce(getattr, path, request)


def _joined(array: LongArray, values: Iterator[tuple[Piece, Any]]) -> Any:
    numbers = bytearray()  # It grows in place, where joining arrays would need twice the room.
    items: list[Any] = []
    mixed: list[Coded] = []  # All cells so far, once one of them is no number.
    widths, n_cells = _Widths(array), 0
    for piece, value in values:
        if not isinstance(value, np.ndarray):
            if piece.column:
                items[-1] += value[0]
            else:
                items += value
            continue
        n_cells += value.size
        if mixed or value.dtype == object:
            mixed += coded(np.frombuffer(numbers)) + coded(value)
            numbers = bytearray()
        else:
            numbers += value.tobytes()
        if value.ndim == 2:
            widths.add(piece, value.shape[1])
    if not isinstance(value, np.ndarray):
        return items
    joined = decoded(mixed, (n_cells,)) if mixed else np.frombuffer(numbers)
    return joined.reshape(piece.row + len(value), widths.common()) if value.ndim == 2 else joined


class _Widths:
    """Checks that the rows of a matrix are equally long, from piece to piece."""

    def __init__(self, array: LongArray) -> None:
        self._field = array.path
        self._first: int | None = None
        self._row, self._width = 0, 0

    def add(self, piece: Piece, width: int) -> None:
        if piece.row != self._row:
            self.common()
        self._row, self._width = piece.row, (piece.column or 0) + width

    def common(self) -> int:
        if self._first is None:
            self._first = self._width
        if self._width != self._first:
            cause = (
                f"row {self._row} has {self._width} values, but row 0 has {self._first}; "
                "give every row the same length"
            )
            raise describe([{"loc": self._field, "type": "value_error", "msg": cause}])
        return self._first


def _put(owner: BaseModel, field: str, value: Any) -> None:
    if isinstance(value, np.ndarray):
        setattr(owner, field, value)
        return
    try:  # A list may have a greatest length, which no piece has passed.
        owner.__pydantic_validator__.validate_assignment(owner, field, value)
    except ValidationError as error:
        raise refusal(faults_of(error)) from None
