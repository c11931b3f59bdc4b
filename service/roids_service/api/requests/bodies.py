"""Reading request bodies, in place of FastAPI, which would parse any size on the event loop."""

import math
from functools import partial
from typing import Any, Generic

import numpy as np
from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from roids.errors import InvalidInputError, shortened
from roids_service import limits
from roids_service.api.requests.json_limits import check_json
from roids_service.api.requests.npy import read_matrix
from roids_service.api.requests.validation import Model, from_json, from_query

JSON = "application/json"
NPY = "application/x-npy"

# A parser keeps the GIL. So a body that takes over some 10 ms goes to another process, and only
# while none has started yet does the server itself take one of up to 0.2 s and 350 MB.
_MOST_BYTES_IN_PLACE, _MOST_VALUES_IN_PLACE = 2**21, 100_000
_MOST_BYTES_UNAIDED, _MOST_VALUES_UNAIDED = 2**25, 3_500_000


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
            errors = read_matrix(await read_body(request))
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
        body = await read_body(request)
        n_values = check_json(body) if len(body) <= _MOST_BYTES_UNAIDED else math.inf
        if len(body) <= _MOST_BYTES_IN_PLACE and n_values <= _MOST_VALUES_IN_PLACE:
            return from_json(self.model, body)
        parse = partial(_parse_apart, self.model, np.frombuffer(body, np.uint8))
        heavy_calls = request.app.state.heavy_calls
        return await heavy_calls.parsed(request, parse, n_values <= _MOST_VALUES_UNAIDED)


def _parse_apart(model: type[Model], body: np.ndarray) -> Model:
    """An array reaches another process without a copy that holds the GIL."""
    check_json(text := body.tobytes())
    return from_json(model, text)


def media_type_of(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(request: Request) -> bytes:
    limits.BODY_BYTES.check(int(request.headers.get("content-length", 0)), "The body's byte count")
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        limits.BODY_BYTES.check(size, "The body's byte count so far")
        chunks.append(chunk)
    request.state.body_bytes = size
    if size <= _MOST_BYTES_IN_PLACE:
        return b"".join(chunks)
    return await run_in_threadpool(b"".join, chunks)
