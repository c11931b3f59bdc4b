"""Flows: the SDK's logic, free of I/O, so that `Client` and `AsyncClient` share it.

A flow is a generator that yields steps. A driver carries out each step, blocking or awaiting,
and sends back what came of it.
"""

import random
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from roids_client._calls import Call, get
from roids_client.exceptions import ServerUnreachableError, error_of
from roids_wire.base import Page

_LARGEST_PAGE = 1000
_FIRST_DELAY = 0.05
_LONGEST_DELAY = 2.0
_PASSING_STATUSES = frozenset({429, 502, 503, 504})
_PASSING_FAULTS = (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError)


@dataclass(frozen=True)
class Sleep:
    seconds: float


@dataclass(frozen=True)
class Evaluate:
    """Ask the caller's own code for the errors of some members."""

    errors_of: Callable[[], Any]


T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)
Flow = Generator[Call | Sleep | Evaluate, Any, T]
Attempt = httpx.Response | httpx.TransportError


def fetch(call: Call, model: type[Model]) -> Flow[Model]:
    response: httpx.Response = yield call
    return model.model_validate_json(response.content)


def fetch_all(
    path: str, page_model: type[Page[T]], most: int | None = None, **filters: Any
) -> Flow[list[T]]:
    items: list[T] = []
    cursor = None
    while True:
        limit = _LARGEST_PAGE if most is None else min(_LARGEST_PAGE, most - len(items))
        page = yield from fetch(get(path, **filters, limit=limit, cursor=cursor), page_model)
        items += page.items
        cursor = page.next_cursor
        if cursor is None or len(items) == most:
            return items


def delete(path: str) -> Flow[None]:
    yield Call("DELETE", path)


class Retries:
    """Judges the attempts at one call. Every call of the API is safe to repeat."""

    def __init__(self, call: Call, url: httpx.URL, seconds: float) -> None:
        self._call = call
        self._url = url
        self._seconds = seconds
        self._deadline: float | None = None
        self._delay = _FIRST_DELAY

    def judge(self, attempt: Attempt) -> httpx.Response | Sleep:
        """The reply to use, or how long to wait before the next attempt. Raises to give up."""
        if isinstance(attempt, httpx.TransportError):
            if isinstance(attempt, _PASSING_FAULTS) and (pause := self._pause()):
                return pause
            raise ServerUnreachableError(
                f"No reply from {self._url} ({type(attempt).__name__}: {attempt}). "
                "Check the URL, and that `roids serve` is running."
            ) from attempt
        if attempt.is_success or self._deleted_by_an_earlier_attempt(attempt):
            return attempt
        if attempt.status_code in _PASSING_STATUSES:
            asked = attempt.headers.get("Retry-After", "")
            if pause := self._pause(at_least=float(asked) if asked.isdecimal() else 0):
                return pause
        raise error_of(attempt)

    def _deleted_by_an_earlier_attempt(self, response: httpx.Response) -> bool:
        retried = self._deadline is not None
        return retried and self._call.method == "DELETE" and response.status_code == 404

    def _pause(self, at_least: float = 0) -> Sleep | None:
        now = time.monotonic()
        if self._deadline is None:
            self._deadline = now + self._seconds
        # The global generator belongs to the caller's own, seeded, evolution.
        seconds = max(at_least, self._delay * random.SystemRandom().uniform(0.5, 1))
        self._delay = min(2 * self._delay, _LONGEST_DELAY)
        return Sleep(seconds) if now + seconds < self._deadline else None
