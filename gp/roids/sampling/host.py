"""Where a session runs: in the caller's process, or on a server."""

from typing import Protocol

from roids.sampling.methods.base import Lesson, Method


class Host(Protocol):
    """It spares the session from learning a lesson twice, and sets limits."""

    def recall(self, digest: str) -> Method | None:
        """The method that has learnt the lesson with this digest, if it is still at hand."""

    def remember(self, digest: str, method: Method, outdated: str | None = None) -> None:
        """`outdated` is the digest of a method that is unlikely to be needed again."""

    def admit(self, method: Method, count: int, lesson: Lesson | None = None) -> None:
        """Raise, to refuse learning `lesson` and drawing `count` subsets."""


class ThisProcess:
    """It keeps the latest method at hand, and refuses nothing."""

    def __init__(self) -> None:
        self._latest: dict[str, Method] = {}

    def recall(self, digest: str) -> Method | None:
        return self._latest.get(digest)

    def remember(self, digest: str, method: Method, outdated: str | None = None) -> None:
        self._latest = {digest: method}

    def admit(self, method: Method, count: int, lesson: Lesson | None = None) -> None:
        pass
