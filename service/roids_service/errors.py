"""The refusals that only a service has. The library's are in `roids.errors`."""

from roids.errors import ConflictError, RoidsError, shortened
from roids_client.models.sessions import NextRefresh


class NotFoundError(RoidsError):
    """An id names nothing."""


class LimitError(RoidsError):
    """A request is past a size limit."""


class QueueFullError(RoidsError):
    """There is no room for more runs until some have ended."""


class ErrorsRequiredError(ConflictError):
    """A session can't serve a generation before it has new errors."""

    def __init__(self, generation: int, next_refresh: NextRefresh) -> None:
        super().__init__(
            "errors_required",
            f"errors is missing, and is due from generation {next_refresh.generation} on. Evaluate "
            f"next_refresh.parents on all cases, and ask for generation {generation} again with "
            "their errors.",
        )
        self.next_refresh = next_refresh


class StartupError(Exception):
    """The server can't start. The message is for whoever started it."""


def not_found(kind: str, id: str) -> NotFoundError:
    path = "/studies" if kind == "study" else f"/{kind}s"
    return NotFoundError(
        f"{kind}_not_found",
        f"There is no {kind} with the id {shortened(id)!a}. GET {path} lists those that exist.",
    )
