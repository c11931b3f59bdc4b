"""The server as the host of sessions: the methods that it keeps at hand, and its limits."""

import threading
from dataclasses import dataclass

from cachetools import LRUCache

from roids.sampling.methods.base import Lesson, Method
from roids_service.sampling.cost import check_cost

_CACHED_BYTES = 512 * 2**20
_LEAST_BYTES = _CACHED_BYTES // 4096  # What a small method counts as, to bound their number.

_Key = tuple[str, str]


class MethodCache:
    """Keyed by session and digest, which fix all that a method has learnt: none goes stale."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._methods: LRUCache[_Key, Method] = LRUCache(
            _CACHED_BYTES, lambda method: min(max(method.nbytes, _LEAST_BYTES), _CACHED_BYTES)
        )

    def get(self, key: _Key) -> Method | None:
        with self._lock:
            return self._methods.get(key)

    def put(self, key: _Key, method: Method, outdated: _Key) -> None:
        with self._lock:
            self._methods.pop(outdated, None)
            self._methods[key] = method


@dataclass(frozen=True)
class SessionHost:
    cache: MethodCache
    session_id: str

    def recall(self, digest: str) -> Method | None:
        return self.cache.get((self.session_id, digest))

    def remember(self, digest: str, method: Method, outdated: str | None = None) -> None:
        self.cache.put((self.session_id, digest), method, (self.session_id, outdated or ""))

    def admit(self, method: Method, count: int, lesson: Lesson | None = None) -> None:
        check_cost(method, count, lesson)
