"""Keeping users' replies out of browsers' and proxies' caches."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roids_service.api.middleware.prefix import path_within

# Files that are the same for every user.
_PUBLIC = ("/ui/static/", "/docs/")


class NoStore:
    """Middleware, so that a new route's replies are private from the start."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start" and not (
                message["status"] == 200 and path_within(scope).startswith(_PUBLIC)
            ):
                MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        await self._app(scope, receive, send_marked)
