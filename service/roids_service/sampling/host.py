"""The server as the host of sessions: the samplers that it keeps at hand, and its limits."""

import threading
from dataclasses import dataclass

from cachetools import LRUCache

from roids.sampling.samplers.method import Method
from roids_service.sampling.cost import check_cost

_CACHED_BYTES = 512 * 2**20
_LEAST_BYTES = _CACHED_BYTES // 4096  # What a small sampler counts as, to bound their number.

_Key = tuple[str, str]


class SamplerCache:
    """Keyed by session and digest, which fix all that a sampler has learnt: none goes stale."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._samplers: LRUCache[_Key, Method] = LRUCache(
            _CACHED_BYTES, lambda sampler: min(max(sampler.nbytes, _LEAST_BYTES), _CACHED_BYTES)
        )

    def get(self, key: _Key) -> Method | None:
        with self._lock:
            return self._samplers.get(key)

    def put(self, key: _Key, sampler: Method, outdated: _Key) -> None:
        with self._lock:
            self._samplers.pop(outdated, None)
            self._samplers[key] = sampler


@dataclass(frozen=True)
class SessionHost:
    cache: SamplerCache
    session_id: str

    def recall(self, digest: str) -> Method | None:
        return self.cache.get((self.session_id, digest))

    def remember(self, digest: str, sampler: Method, outdated: str | None = None) -> None:
        self.cache.put((self.session_id, digest), sampler, (self.session_id, outdated or ""))

    def admit(self, sampler: Method, count: int, n_measured: int = 0) -> None:
        check_cost(sampler, count, n_measured)
