"""The Python SDK of the ROIDS service. The types of its replies are in `roids_wire`."""

from roids_client.client import AsyncClient, Client
from roids_client.exceptions import (
    AccessDeniedError,
    APIError,
    ClientError,
    ConflictError,
    ErrorsRequiredError,
    InvalidRequestError,
    LimitError,
    NotFoundError,
    RunFailedError,
    ServerUnreachableError,
    WaitTimeoutError,
)
from roids_client.runs import AsyncRun, Run
from roids_client.sessions import AsyncSession, Session
from roids_client.studies import AsyncStudy, Study

__all__ = [
    "APIError",
    "AccessDeniedError",
    "AsyncClient",
    "AsyncRun",
    "AsyncSession",
    "AsyncStudy",
    "Client",
    "ClientError",
    "ConflictError",
    "ErrorsRequiredError",
    "InvalidRequestError",
    "LimitError",
    "NotFoundError",
    "Run",
    "RunFailedError",
    "ServerUnreachableError",
    "Session",
    "Study",
    "WaitTimeoutError",
]
