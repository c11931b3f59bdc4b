"""Reading the multipart body of a route that takes a file."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fastapi import Request
from pydantic import ValidationError
from python_multipart.exceptions import FormParserError
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from roids.errors import InvalidInputError, shortened
from roids_service.api.requests.bodies import media_type_of, read_body
from roids_service.api.requests.validation import describe
from roids_service.datasets import FileFields, PredictFields, UploadFields

_MULTIPART = "multipart/form-data"
_MOST_FIELDS = 10_000
_CHUNK_BYTES = 2**14
_LONGEST_NAME = 256
_LISTS = ("drop", "kind")

Fields = TypeVar("Fields", bound=FileFields)


@dataclass(frozen=True)
class Upload(Generic[Fields]):
    content: bytes
    fields: Fields


def request_body(model: type[FileFields]) -> dict[str, Any]:
    """A route's `openapi_extra`. A form has no null: a field is given, or left out."""
    properties: dict[str, Any] = {"file": {"type": "string", "format": "binary"}}
    for name, schema in model.model_json_schema()["properties"].items():
        if name != "name":
            own = schema.get("anyOf", [schema])[0]
            items = {"items": {"type": "string"}} if "items" in own else {}
            described = {"description": schema["description"]} if "description" in schema else {}
            properties[name] = {"type": own["type"], **items, **described}
    schema = {
        "type": "object",
        "required": ["file"],
        "additionalProperties": False,
        "properties": properties,
        "examples": [{"file": "<a CSV, xlsx, Parquet or ARFF file>"}],
    }
    return {"requestBody": {"required": True, "content": {_MULTIPART: {"schema": schema}}}}


async def read_upload(request: Request) -> Upload[UploadFields]:
    return await _read(request, UploadFields)


async def read_rows_upload(request: Request) -> Upload[PredictFields]:
    return await _read(request, PredictFields)


async def _read(request: Request, model: type[Fields]) -> Upload[Fields]:
    if media_type_of(request) != _MULTIPART or request.query_params:
        raise InvalidInputError(
            "unsupported_content_type",
            f"Send a {_MULTIPART} body and no query, as in curl -F file=@table.csv.",
        )
    form = await _form(request)
    try:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise _invalid(
                "file is missing, or is not a file. With curl, write -F file=@table.csv."
            )
        known = ["file", *(name for name in model.model_fields if name != "name")]
        for name in form:
            if name not in known:
                raise _invalid(
                    f"{shortened(name)}: there is no such field; use {', '.join(known)}."
                )
            if name not in _LISTS and len(form.getlist(name)) > 1:
                raise _invalid(f"{name} is given more than once. Give one.")
        fields = {
            name: form.getlist(name) if name in _LISTS else form[name] or None for name in form
        }
        del fields["file"]
        name = "".join(filter(str.isprintable, file.filename or ""))[:_LONGEST_NAME] or "table"
        return Upload(
            await file.read(), model.model_validate({**fields, "name": name}, strict=False)
        )
    except ValidationError as error:
        raise describe(error.errors()) from None
    finally:
        await form.close()


async def _form(request: Request) -> FormData:
    async def chunks() -> AsyncGenerator[bytes, None]:
        body = await read_body(request)
        for start in range(0, len(body), _CHUNK_BYTES):
            yield body[start : start + _CHUNK_BYTES]
            await asyncio.sleep(0)  # The parser is Python, and other requests are waiting.

    parser = MultiPartParser(request.headers, chunks(), max_fields=_MOST_FIELDS)
    parser.spool_max_size = 0  # Never to a disk, which may be full.
    try:
        return await parser.parse()
    except (MultiPartException, FormParserError, UnicodeError, LookupError):
        raise _invalid(
            f"The body is not well-formed {_MULTIPART}, or a field is over 1 MiB."
        ) from None


def _invalid(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_request", detail)
