"""Reading request bodies, in place of FastAPI, which would parse any size on the event loop."""

from typing import Any, Generic

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from roids.errors import InvalidInputError, shortened
from roids_service import limits
from roids_service.api.json_parser import JsonParser
from roids_service.api.npy import read_matrix
from roids_service.api.validation import Model, from_query

JSON = "application/json"
NPY = "application/x-npy"

_MOST_BYTES_JOINED_IN_PLACE = 2**20


class Body(Generic[Model]):
    """A dependency that gives a route its body. A model with `errors` may also come as `.npy`."""

    def __init__(self, model: type[Model]) -> None:
        self.model = model
        self.takes_npy = "errors" in model.model_fields

    async def __call__(self, request: Request) -> Any:
        media_type = media_type_of(request)
        query = request.query_params.multi_items()
        if media_type == NPY and self.takes_npy:
            fields = from_query(self.model, query)
            errors = read_matrix(await _joined(await read_body(request)))
            return fields.model_copy(update={"errors": errors})
        if media_type != JSON:
            accepted = f"{JSON} or {NPY}" if self.takes_npy else JSON
            raise InvalidInputError(
                "unsupported_content_type",
                f"Content-Type is {shortened(media_type) or 'missing'}. Set it to {accepted}.",
            )
        if query:
            raise InvalidInputError(
                "invalid_request",
                f"{shortened(query[0][0])}: a JSON request takes no query parameters; "
                "put every field in the body.",
            )
        parser: JsonParser = request.app.state.json_parser
        return await parser.parse(self.model, await read_body(request))


def media_type_of(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(request: Request) -> list[bytes]:
    limits.BODY_BYTES.check(int(request.headers.get("content-length", 0)), "The body's byte count")
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        limits.BODY_BYTES.check(size, "The body's byte count so far")
        chunks.append(chunk)
    return chunks


async def _joined(chunks: list[bytes]) -> bytes:
    if sum(map(len, chunks)) <= _MOST_BYTES_JOINED_IN_PLACE:
        return b"".join(chunks)
    return await run_in_threadpool(b"".join, chunks)
