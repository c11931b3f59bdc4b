"""Every error as an RFC 9457 problem, in replies and in the OpenAPI document."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from roids.errors import ConflictError, RoidsError
from roids.sampling.driver.asking import ErrorsRequiredError
from roids_service.api.requests.validation import describe
from roids_service.errors import LimitError, NotFoundError, QueueFullError, UnavailableError
from roids_service.store.database import OUTAGES, reported
from roids_wire.errors import ProblemDetails
from roids_wire.sessions import NextRefresh

PROBLEM_JSON = "application/problem+json"

_EVENTS = "text/event-stream"
_TITLES = {
    401: "Unauthorized",
    403: "Forbidden",
    404: "Not Found",
    405: "Method Not Allowed",
    409: "Conflict",
    413: "Content Too Large",
    422: "Unprocessable Content",
    429: "Too Many Requests",
    500: "Internal Server Error",
    503: "Service Unavailable",
}
_STATUSES = {
    NotFoundError: 404,
    ConflictError: 409,
    LimitError: 413,
    QueueFullError: 429,
    UnavailableError: 503,
}
_RETRY_SECONDS = {429: "5", 503: "1"}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that can answer with these errors."""
    schema = {"$ref": "#/components/schemas/ProblemDetails"}
    return {
        status: {"description": _TITLES[status], "content": {PROBLEM_JSON: {"schema": schema}}}
        for status in statuses
    }


def answer_errors_with_problems(app: FastAPI) -> None:
    app.exception_handler(RoidsError)(_refused)
    app.exception_handler(RequestValidationError)(_invalid_parameter)
    app.exception_handler(HTTPException)(_no_route)
    app.exception_handler(ClientDisconnect)(_cut_off)
    for outage in OUTAGES:
        app.exception_handler(outage)(_database_unavailable)
    app.exception_handler(Exception)(_bug)


def problem(
    status: int,
    code: str,
    detail: str,
    next_refresh: NextRefresh | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = ProblemDetails(
        title=_TITLES.get(status, "Error"),
        status=status,
        code=code,
        detail=detail.encode(errors="backslashreplace").decode(),
        next_refresh=next_refresh,
    )
    return Response(body.model_dump_json(exclude_none=True), status, headers, PROBLEM_JSON)


async def _refused(request: Request, error: RoidsError) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)
    next_refresh = None
    if isinstance(error, ErrorsRequiredError):
        next_refresh = NextRefresh(**vars(error.next_refresh))
    headers = {"Retry-After": _RETRY_SECONDS[status]} if status in _RETRY_SECONDS else None
    return problem(status, error.code, error.detail, next_refresh, headers)


async def _invalid_parameter(request: Request, error: RequestValidationError) -> Response:
    faults = [{**fault, "loc": fault["loc"][1:2]} for fault in error.errors()]
    return await _refused(request, describe(faults))


async def _no_route(request: Request, error: HTTPException) -> Response:
    code = "method_not_allowed" if error.status_code == 405 else "route_not_found"
    detail = "No route has this method and path. /docs lists the routes."
    return problem(error.status_code, code, detail, headers=error.headers)


async def _cut_off(request: Request, error: ClientDisconnect) -> Response:
    return problem(422, "invalid_request", "The connection closed before the body was complete.")


async def _database_unavailable(request: Request, error: Exception) -> Response:
    return outage_reply(error, request.headers)


def outage_reply(error: Exception, headers: Mapping[str, str]) -> Response:
    refusal = reported(error)
    # A browser's EventSource gives up for good at any other status, but repeats an empty stream.
    if headers.get("accept") == _EVENTS and headers.get("cache-control") == "no-cache":
        return Response("retry: 1000\n\n", media_type=_EVENTS)
    return problem(503, refusal.code, refusal.detail, headers={"Retry-After": "1"})


async def _bug(request: Request, error: Exception) -> Response:
    return problem(500, "internal_error", "The server failed. Its log has the details.")
