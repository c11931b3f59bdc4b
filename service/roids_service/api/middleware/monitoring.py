"""Counting and logging requests."""

import logging
import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roids_service import metrics

_METHODS = frozenset(HTTPMethod)
# The refusals that an operator may have to act on.
_NOTABLE = frozenset({401, 403, 413, 429, 500, 503})

_log = logging.getLogger(__name__)


class RequestMonitor:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        is_answered = False

        async def send_and_record(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                is_answered = True
                _record(scope, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_record)
        except Exception:
            if not is_answered:
                _record(scope, 500, time.perf_counter() - started)
            raise


def _record(scope: Scope, status: int, seconds: float) -> None:
    method = scope["method"] if scope["method"] in _METHODS else "other"
    route = getattr(scope.get("route"), "path", "other")
    metrics.REQUESTS.labels(method, route, status).inc()
    metrics.REQUEST_SECONDS.labels(method, route).observe(seconds)
    level = logging.INFO if status in _NOTABLE else logging.DEBUG
    if _log.isEnabledFor(level):
        fields = {
            "method": method,
            "path": scope["path"][:200],
            "status": status,
            "seconds": round(seconds, 6),
            "user": scope.get("state", {}).get("user") or None,
            "client": (scope.get("client") or [None])[0],
        }
        _log.log(level, "request", extra=fields)
