"""Serving under a path prefix, such as `https://lab.example/roids`."""

from starlette.types import ASGIApp, Receive, Scope, Send


class PathPrefix:
    """Middleware. A proxy may pass the prefix on or strip it, and a direct call may omit it."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            path = scope["path"]
            if f"{path}/".startswith(f"{self._prefix}/"):
                path = path.removeprefix(self._prefix) or "/"
            scope.update(root_path=self._prefix, path=self._prefix + path)
        await self._app(scope, receive, send)


def path_within(scope: Scope) -> str:
    """The request's path without the prefix."""
    return str(scope["path"]).removeprefix(scope.get("root_path", ""))
