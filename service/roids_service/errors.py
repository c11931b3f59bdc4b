"""The refusals that only a service has. The library's are in `roids.errors`."""

from roids.errors import RoidsError, shortened


class NotFoundError(RoidsError):
    """An id names nothing."""


class LimitError(RoidsError):
    """A request is past a size limit."""


class QueueFullError(RoidsError):
    """There is no room for more runs or heavy calls until some have ended."""


class UnavailableError(RoidsError):
    """The request is fine, but this server can't serve it now."""


class StartupError(Exception):
    """The server can't start. The message is for whoever started it."""


def not_found(kind: str, id: str) -> NotFoundError:
    path = "/studies" if kind == "study" else f"/{kind}s"
    return NotFoundError(
        f"{kind}_not_found",
        f"There is no {kind} with the id {shortened(id)!a}. GET {path} lists those that exist.",
    )
