"""A bounded queue in which users take turns."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Generic, TypeVar

from roids_service import limits, metrics
from roids_service.users import current_user

Place = TypeVar("Place")


class FairQueue(Generic[Place]):
    """Hands out places. Use it from one event loop, and give each back as the same user."""

    def __init__(self, places: Sequence[Place]) -> None:
        # The place that was used last comes first: its process is warm.
        self._free = asyncio.LifoQueue[Place]()
        for place in places:
            self._free.put_nowait(place)
        # No user has more calls in the common line than there are places.
        self._shares = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(len(places)))
        self._calls = Counter[str]()

    async def take(self) -> Place:
        """Raises QueueFullError."""
        user = current_user()
        limits.HEAVY_CALLS.check(self._calls[user] + 1, "With this one, the number of heavy calls")
        self._count(1)
        try:
            await self._shares[user].acquire()
            try:
                return await self._free.get()
            except BaseException:
                self._shares[user].release()
                raise
        except BaseException:
            self._count(-1)
            raise

    def give_back(self, place: Place) -> None:
        self._free.put_nowait(place)
        self._shares[current_user()].release()
        self._count(-1)

    def _count(self, change: int) -> None:
        self._calls[current_user()] += change
        metrics.HEAVY_CALLS.inc(change)
