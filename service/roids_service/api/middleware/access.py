"""Who may call the API."""

import re
from urllib.parse import urlencode

from fastapi import Response
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from roids_service.api.keys import SIGN_IN_SCRIPT, Keys
from roids_service.api.middleware.prefix import path_within
from roids_service.api.replies.problems import outage_reply, problem
from roids_service.config import is_loopback
from roids_service.store.database import OUTAGES
from roids_service.users import SHARED, acting_as

SIGN_IN = "/ui/sign-in"
OPEN_PATHS = frozenset({"/health", "/docs", "/openapi.json", SIGN_IN, SIGN_IN_SCRIPT})
READS = frozenset({"GET", "HEAD", "OPTIONS"})

_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::[0-9]*)?")


class AccessGuard:
    """Middleware, so that a new route is guarded from the start, and before its body is read."""

    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app = app
        self._keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        user: str | None = SHARED
        if self._keys and not _is_open(path_within(scope)):
            try:
                user = await self._keys.user_of(request)
            except OUTAGES as error:
                return await outage_reply(error, request.headers)(scope, receive, send)
        if user is None:
            return await _without_key(scope, request.headers)(scope, receive, send)
        request.state.user = user
        with acting_as(user):
            return await (self._refusal(scope, request.headers) or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        # A web page can point its own name at 127.0.0.1, but it can't change the Host it sends.
        if not self._keys and not _names_loopback(headers.get("host", "localhost")):
            return problem(
                403,
                "foreign_host",
                "Host names another machine, and the server has no keys. Call it as localhost or "
                "127.0.0.1, or start it with ROIDS_API_KEYS.",
            )
        if scope["method"] not in READS and _is_cross_site(headers):
            return problem(
                403,
                "foreign_origin",
                "Origin is another site, whose pages may not write here. Call the API from a "
                "program, or from a page of this server.",
            )
        return None


def _is_open(path: str) -> bool:
    return path in OPEN_PATHS or path.startswith("/docs/")


def _without_key(scope: Scope, headers: Headers) -> Response:
    path, prefix = path_within(scope), scope.get("root_path", "")
    accepted = headers.get("accept", "")
    is_dashboard = "text/html" in accepted and path.split("/")[1:2] in ([""], ["ui"])
    # Some HTTP libraries ask for text/html too, but this marks a browser that opens a page.
    is_opened = "application/xhtml+xml" in accepted and "authorization" not in headers
    if is_dashboard or is_opened:
        wanted = f"{path}?{scope['query_string'].decode('latin-1')}".removesuffix("?")
        return RedirectResponse(f"{prefix}{SIGN_IN}?{urlencode({'next': wanted})}", 303)
    return problem(
        401,
        "invalid_api_key",
        "Authorization is missing or holds a wrong key. Send a key from the server's "
        "ROIDS_API_KEYS or ROIDS_USERS as `Authorization: Bearer KEY`; the SDK reads "
        "ROIDS_API_KEY.",
        headers={"WWW-Authenticate": "Bearer"},
    )


def _names_loopback(host: str) -> bool:
    """With any port, since a tunnel has its own."""
    parts = _HOST.fullmatch(host)
    return parts is not None and is_loopback(parts["ipv6"] or parts["name"])


def _is_cross_site(headers: Headers) -> bool:
    """Only browsers send these headers. The first still holds behind a proxy that changes Host."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    if origin is None:
        return False
    return origin.partition("://")[2].lower() != headers.get("host", "localhost").lower()
