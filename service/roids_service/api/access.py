"""Who may call the API."""

import re
from urllib.parse import urlencode

from fastapi import Response
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from roids_service.api.error_replies import problem
from roids_service.api.keys import Keys
from roids_service.config import is_loopback

SIGN_IN = "/ui/sign-in"
OPEN_PATHS = frozenset({"/health", "/docs", "/openapi.json", SIGN_IN})
READS = frozenset({"GET", "HEAD", "OPTIONS"})

_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::[0-9]*)?")


class AccessGuard:
    """Middleware, so that a new route is guarded from the start, and before its body is read."""

    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app = app
        self._keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        request = HTTPConnection(scope)
        headers = request.headers
        if self._keys:
            if scope["path"] not in OPEN_PATHS and not self._keys.admit(request):
                return _without_key(scope["path"], headers)
        # A web page can point its own name at 127.0.0.1, but it can't change the Host it sends.
        elif not _names_loopback(headers.get("host", "localhost")):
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


def _without_key(path: str, headers: Headers) -> Response:
    if "text/html" in headers.get("accept", "") and path.split("/")[1:2] in ([""], ["ui"]):
        return RedirectResponse(f"{SIGN_IN}?{urlencode({'next': path})}", 303)
    return problem(
        401,
        "invalid_api_key",
        "Authorization is missing or holds a wrong key. Send one of the server's "
        "ROIDS_API_KEYS as `Authorization: Bearer KEY`; the SDK reads ROIDS_API_KEY.",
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
