"""Who may call the API."""

import hashlib
import hmac
import re
from collections.abc import Sequence

from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from roids_service.api.error_replies import problem
from roids_service.config import is_loopback

OPEN_PATHS = frozenset({"/health", "/docs", "/openapi.json"})
READS = frozenset({"GET", "HEAD", "OPTIONS"})

_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::[0-9]*)?")


class AccessGuard:
    """Middleware, so that a new route is guarded from the start, and before its body is read."""

    def __init__(self, app: ASGIApp, keys: Sequence[str]) -> None:
        self._app = app
        self._digests = [hashlib.sha256(key.encode()).digest() for key in keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if self._digests:
            if scope["path"] not in OPEN_PATHS and not self._has_key(headers):
                return problem(
                    401,
                    "invalid_api_key",
                    "Authorization is missing or holds a wrong key. Send one of the server's "
                    "ROIDS_API_KEYS as `Authorization: Bearer KEY`; the SDK reads ROIDS_API_KEY.",
                    headers={"WWW-Authenticate": "Bearer"},
                )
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

    def _has_key(self, headers: Headers) -> bool:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        # Digests are equally long, so the time taken does not even tell a key's length.
        sent = hashlib.sha256(key.strip().encode("latin-1")).digest()
        matches = sum(hmac.compare_digest(sent, digest) for digest in self._digests)
        return scheme.lower() == "bearer" and matches > 0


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
