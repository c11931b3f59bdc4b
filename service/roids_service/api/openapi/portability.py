"""Restating the OpenAPI document in terms that code generators get right. It means the same."""

import json
from collections.abc import Iterator
from typing import Any

_MOST_INT32 = 2**31 - 1


def make_portable(document: dict[str, Any]) -> None:
    for schema in document["components"]["schemas"].values():
        for field in schema.get("properties", {}).values():
            _move_default(field)
            _size_numbers(field)
            _unmix(field)
        # It is JSON Schema's default, and makes Java's classes extend HashMap.
        if schema.get("additionalProperties") is True:
            del schema["additionalProperties"]
    for operation in _operations(document):
        for parameter in operation.get("parameters", ()):
            _size_numbers(parameter["schema"])
        for reply in operation["responses"].values():
            if stream := reply.get("content", {}).get("text/event-stream"):
                del stream["itemSchema"]  # It is of OpenAPI 3.2.
                stream["schema"] = {"type": "string"}


def _operations(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (each for operations in document["paths"].values() for each in operations.values())


def _move_default(field: dict[str, Any]) -> None:
    """TypeScript would require a field that has a default, and Java would always send it."""
    if (default := field.pop("default", None)) is not None:
        field["x-default"] = default
        sentence = f"Default: `{json.dumps(default)}`."
        field["description"] = f"{field.get('description', '')} {sentence}".lstrip()


def _size_numbers(schema: dict[str, Any], *, is_item: bool = False) -> None:
    """Without a format, Java takes 32 bits for an integer and BigDecimal for a number."""
    is_wide = schema.get("maximum", 2**63) > _MOST_INT32
    if schema.get("type") == "number":
        schema["format"] = "double"
    elif (
        schema.get("type") == "integer" and not is_item and is_wide
    ):  # Items are indices or counts.
        schema["format"] = "int64"
    for branch in schema.get("anyOf", ()):
        _size_numbers(branch, is_item=is_item)
    if "items" in schema:
        _size_numbers(schema["items"], is_item=True)


def _unmix(field: dict[str, Any]) -> None:
    """For a choice between a list and a text, Java's generator writes code that doesn't compile."""
    kinds = [branch.get("type") for branch in field.get("anyOf", ())]
    if "array" in kinds and "string" in kinds:
        others = field.pop("anyOf")
        as_list = others.pop(kinds.index("array"))
        field |= {"if": {"type": "array"}, "then": as_list, "else": {"anyOf": others}}
