"""The SDK's exceptions."""

import httpx
from pydantic import ValidationError

from roids_wire.errors import ProblemDetails
from roids_wire.sessions import NextRefresh


class ClientError(Exception):
    """The base of every exception of the SDK."""


class ServerUnreachableError(ClientError, ConnectionError):
    """No reply came, in spite of retries."""


class WaitTimeoutError(ClientError, TimeoutError):
    """A run had not ended when the time to wait for it was up. It goes on."""


class RunFailedError(ClientError):
    """The run that was waited for failed."""

    def __init__(self, run_id: str, code: str, detail: str) -> None:
        super().__init__(run_id, code, detail)
        self.run_id = run_id
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"Run {self.run_id} failed: {self.detail}"


class APIError(ClientError):
    """The server answered with an error. `code` is stable, and `detail` names the way out."""

    def __init__(self, problem: ProblemDetails) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status = problem.status
        self.code = problem.code
        self.detail = problem.detail

    def __str__(self) -> str:
        return f"{self.detail} ({self.status} {self.code})"


class AccessDeniedError(APIError):
    """401 or 403: the key is missing or wrong, or the request came from a foreign site."""


class NotFoundError(APIError):
    """404: there is no such session or run."""


class ConflictError(APIError):
    """409: the call does not fit the state that earlier calls left."""


class ErrorsRequiredError(ConflictError):
    """409: the session needs the errors of the parents in `next_refresh`."""

    @property
    def next_refresh(self) -> NextRefresh:
        return NextRefresh.model_validate(self.problem.next_refresh)


class LimitError(APIError):
    """413 or 429: the request is past one of the server's limits."""


class InvalidRequestError(APIError, ValueError):
    """422: the input is wrong."""


_BY_STATUS: dict[int, type[APIError]] = {
    401: AccessDeniedError,
    403: AccessDeniedError,
    404: NotFoundError,
    409: ConflictError,
    413: LimitError,
    422: InvalidRequestError,
    429: LimitError,
}
_FROM_A_PROXY = {
    413: "The body is too large for a proxy in front of the server. Raise the proxy's limit on "
    "size (in nginx, client_max_body_size).",
    502: "A proxy can't reach the server. Check that `roids serve` is running behind it.",
    504: "A proxy gave up waiting. Raise its timeout (in nginx, proxy_read_timeout).",
}


def error_of(response: httpx.Response) -> APIError:
    """The exception for an error reply, which may come from a proxy and not be a problem."""
    try:
        problem = ProblemDetails.model_validate_json(response.content)
    except ValidationError:
        problem = ProblemDetails(
            title=response.reason_phrase,
            status=response.status_code,
            code="unexpected_reply",
            detail=_FROM_A_PROXY.get(response.status_code)
            or f"The reply is not from a ROIDS server; check the URL: {response.text[:200]!r}",
        )
    if problem.code == "errors_required":
        return ErrorsRequiredError(problem)
    return _BY_STATUS.get(response.status_code, APIError)(problem)
