"""Replies that are text, and not JSON."""

from typing import Any

from fastapi import Response


def text(content: str, media_type: str = "text/plain") -> Response:
    """It can hold users' names, so a browser must not guess that it is a page."""
    return Response(content, headers={"X-Content-Type-Options": "nosniff"}, media_type=media_type)


def text_example(example: str, *media_types: str) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that answers with `text`."""
    schema = {"schema": {"type": "string", "examples": [example]}}
    return {200: {"content": dict.fromkeys(media_types, schema)}}
