"""Whose call is being served. The store shows and changes only what that user owns."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The one user behind all of ROIDS_API_KEYS, and behind every caller of a server without keys.
SHARED = ""

_user = ContextVar("user", default=SHARED)


def current_user() -> str:
    return _user.get()


@contextmanager
def acting_as(user: str) -> Iterator[None]:
    token = _user.set(user)
    try:
        yield
    finally:
        _user.reset(token)
