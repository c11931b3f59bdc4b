"""Reading the multipart body of `POST /datasets`."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any

from fastapi import Request
from pydantic import ValidationError
from python_multipart.exceptions import FormParserError
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from roids.errors import InvalidInputError, shortened
from roids_service.api.bodies import media_type_of, read_body
from roids_service.api.validation import describe
from roids_service.datasets import UploadFields

_MULTIPART = "multipart/form-data"
_MOST_FIELDS = 10_000
_LONGEST_NAME = 256

REQUEST_BODY: dict[str, Any] = {
    "required": True,
    "content": {
        _MULTIPART: {
            "schema": {
                "type": "object",
                "required": ["file"],
                "additionalProperties": False,
                "properties": {
                    "file": {"type": "string", "format": "binary"},
                    "target": {"type": "string", "description": "The last column, if left out."},
                    "drop": {"type": "array", "items": {"type": "string"}},
                },
                "examples": [{"file": "<a CSV, xlsx or Parquet file>", "target": "strength"}],
            }
        }
    },
}


@dataclass(frozen=True)
class Upload:
    content: bytes
    fields: UploadFields


async def read_upload(request: Request) -> Upload:
    if media_type_of(request) != _MULTIPART or request.query_params:
        raise InvalidInputError(
            "unsupported_content_type",
            f"Send a {_MULTIPART} body and no query, as in curl -F file=@table.csv -F target=y.",
        )
    form = await _form(request)
    try:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise _invalid(
                "file is missing, or is not a file. With curl, write -F file=@table.csv."
            )
        for name in form:
            if name not in ("file", "target", "drop"):
                raise _invalid(
                    f"{shortened(name)}: there is no such field; use file, target or drop."
                )
            if name != "drop" and len(form.getlist(name)) > 1:
                raise _invalid(f"{name} is given more than once. Give one.")
        name = "".join(filter(str.isprintable, file.filename or ""))[:_LONGEST_NAME] or "table"
        fields = {"name": name, "target": form.get("target") or None, "drop": form.getlist("drop")}
        return Upload(await file.read(), UploadFields.model_validate(fields))
    except ValidationError as error:
        raise describe(error.errors()) from None
    finally:
        await form.close()


async def _form(request: Request) -> FormData:
    async def chunks() -> AsyncGenerator[bytes, None]:
        for chunk in await read_body(request):
            yield chunk

    try:
        return await MultiPartParser(request.headers, chunks(), max_fields=_MOST_FIELDS).parse()
    except (MultiPartException, FormParserError, UnicodeError):
        raise _invalid(
            f"The body is not well-formed {_MULTIPART}, or a field is over 1 MiB."
        ) from None


def _invalid(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_request", detail)
