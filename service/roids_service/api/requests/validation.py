"""Turning JSON or query parameters into a request model, or into a refusal that names the field."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from roids.errors import InvalidInputError, shortened

Model = TypeVar("Model", bound=BaseModel)

_MOST_FAULTS_NAMED = 5
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,255}")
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
    try:
        return model.model_validate(values, strict=False)
    except ValidationError as error:
        raise refusal(faults_of(error)) from None


def describe(faults: Sequence[Mapping[str, Any]]) -> InvalidInputError:
    """Name the first few of pydantic's faults, and none of their values."""
    named = dict.fromkeys(_described(fault) for fault in faults[:_MOST_FAULTS_NAMED])
    return InvalidInputError("invalid_request", "; ".join(named) + ".")


def faults_of(error: ValidationError) -> Sequence[Mapping[str, Any]]:
    return error.errors(include_url=False, include_input=False, include_context=False)


def refusal(faults: Sequence[Mapping[str, Any]]) -> InvalidInputError:
    if faults[0]["type"] == "json_invalid":
        cause = faults[0]["msg"].removeprefix("Invalid JSON: ")
        return InvalidInputError("invalid_json", f"The body is not valid JSON in UTF-8: {cause}.")
    return describe(faults)


def _described(fault: Mapping[str, Any]) -> str:
    place = fault["loc"]
    cause = _OWN_CAUSES.get(fault["type"])
    if cause is None and place and place[0] in _CAUSES_BY_FIELD:
        return f"{place[0]}: {_CAUSES_BY_FIELD[place[0]]}"
    cause = cause or fault["msg"].removeprefix("Value error, ")
    field = shortened(".".join(part for part in place if isinstance(part, str))) or "The body"
    positions = [part for part in place if isinstance(part, int)]
    axes = "".join(f" {axis} {at}" for axis, at in zip(("row", "column"), positions, strict=False))
    return f"{field}{axes}: {cause}"
