"""Turning JSON or query parameters into a request model, or into a refusal that names the field."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from roids.errors import InvalidInputError, shortened

Model = TypeVar("Model", bound=BaseModel)

_MOST_FAULTS_NAMED = 5
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,255}")
_ALTERNATIVE = re.compile(r"[a-z-]+\[.*\]|constrained-\w+|MethodVariant|StudyDataset")
_OWN_CAUSES = {
    "extra_forbidden": "there is no such field; check its spelling against /docs",
    "missing": "this field is required",
}
_CAUSES_BY_FIELD = {
    "seed": "give an integer from 0 to 2^53 - 1, or a string of 1 to 256 characters",
    "cursor": "pass the next_cursor of the page before, or leave it out",
}


def from_json(model: type[Model], body: bytes) -> Model:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise refusal(faults_of(error)) from None


def from_query(model: type[Model], parameters: Sequence[tuple[str, str]]) -> Model:
    values: dict[str, Any] = {}
    for name, value in parameters:
        if name in values:
            raise InvalidInputError(
                "invalid_request", f"{shortened(name)}: it is in the query twice; give it once."
            )
        values[name] = int(value) if name == "seed" and _INTEGER.fullmatch(value) else value
        if name == "cases":
            values[name] = value.split(",")
    try:
        return model.model_validate(values, strict=False)
    except ValidationError as error:
        raise refusal(faults_of(error)) from None


def describe(faults: Sequence[Mapping[str, Any]]) -> InvalidInputError:
    """Name the first few of pydantic's faults, and none of their values."""
    first = faults[: 2 * _MOST_FAULTS_NAMED]
    places = [_place_of(fault) for fault in first]
    causes: dict[str, dict[str, None]] = {}
    for fault, place in zip(first, places, strict=True):
        # Of a union's alternatives, one that got further is the one that was meant.
        if not any(len(other) > len(place) and other[: len(place)] == place for other in places):
            field, cause = _described(fault, place)
            causes.setdefault(field, {})[cause] = None
    named = [
        f"{field}: {', or '.join(each).replace(', or Input should be', ', or')}"
        for field, each in causes.items()
    ][:_MOST_FAULTS_NAMED]
    return InvalidInputError("invalid_request", "; ".join(named) + ".")


def faults_of(error: ValidationError) -> Sequence[Mapping[str, Any]]:
    return error.errors(include_url=False, include_input=False, include_context=False)


def refusal(faults: Sequence[Mapping[str, Any]]) -> InvalidInputError:
    if faults[0]["type"] == "json_invalid":
        cause = faults[0]["msg"].removeprefix("Invalid JSON: ")
        return InvalidInputError("invalid_json", f"The body is not valid JSON in UTF-8: {cause}.")
    return describe(faults)


def _place_of(fault: Mapping[str, Any]) -> tuple[str | int, ...]:
    """Without pydantic's names for the alternatives of a union."""
    own = fault["loc"][-1:] if fault["type"] == "extra_forbidden" else ()
    parts = fault["loc"][: len(fault["loc"]) - len(own)]
    return (*(part for part in parts if not _ALTERNATIVE.fullmatch(str(part))), *own)


def _described(fault: Mapping[str, Any], place: tuple[str | int, ...]) -> tuple[str, str]:
    cause = _OWN_CAUSES.get(fault["type"])
    if cause is None and place and str(place[0]) in _CAUSES_BY_FIELD:
        return str(place[0]), _CAUSES_BY_FIELD[str(place[0])]
    depth = max((at + 1 for at, part in enumerate(place) if isinstance(part, str)), default=0)
    steps = (f".{part}" if isinstance(part, str) else f"[{part}]" for part in place[:depth])
    field = shortened("".join(steps).removeprefix(".")) or "The body"
    axes = (f" {axis} {at}" for axis, at in zip(("row", "column"), place[depth:], strict=False))
    return field + "".join(axes), cause or fault["msg"].removeprefix("Value error, ")
