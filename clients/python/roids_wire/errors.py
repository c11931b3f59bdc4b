"""The body of every error reply."""

from roids_wire.base import Reply, example
from roids_wire.sessions import NextRefresh


class ProblemDetails(Reply):
    """An RFC 9457 problem. `code` is stable; `next_refresh` comes with `errors_required`."""

    model_config = example(
        {
            "type": "about:blank",
            "title": "Unprocessable Content",
            "status": 422,
            "code": "invalid_request",
            "detail": "rate: Input should be less than or equal to 1.",
        }
    )

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str
    next_refresh: NextRefresh | None = None
