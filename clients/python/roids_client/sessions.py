"""Sessions: samplers on the server that follow a population through its generations."""

from collections.abc import Awaitable, Callable
from typing import ClassVar, Self, Unpack, cast

from pydantic import PrivateAttr

from roids_client._calls import get, post, post_errors
from roids_client._drivers import AsyncDriver, Driver
from roids_client._flow import Evaluate, Flow, delete, fetch, fetch_all
from roids_client._handle import Handle
from roids_client.exceptions import ErrorsRequiredError
from roids_client.models.sessions import (
    CaseCounts,
    SessionDownsampleReply,
    SessionInfo,
    SessionPage,
)
from roids_client.options import Errors, SessionOptions

ErrorsOf = Callable[[list[int]], Errors]
AsyncErrorsOf = Callable[[list[int]], Errors | Awaitable[Errors]]

_MOST_GENERATIONS_AHEAD = 100
_MOST_INDICES_AHEAD = 2_000_000


class _SessionFlows(SessionInfo, Handle):
    _collection: ClassVar[str] = "/sessions"
    _fetched: dict[int, list[int]] = PrivateAttr(default_factory=dict)

    @classmethod
    def _create(
        cls, n_cases: int, population_size: int, options: SessionOptions, driver: object
    ) -> Flow[Self]:
        body = {"n_cases": n_cases, "population_size": population_size, **options}
        return cls._open(post(cls._collection, body, once=True), driver)

    @classmethod
    def _list(cls, driver: object) -> Flow[list[Self]]:
        sessions = yield from fetch_all(cls._collection, SessionPage)
        return [cls._of(session, driver) for session in sessions]

    def _cases(self, generation: int, errors_of: AsyncErrorsOf | None) -> Flow[list[int]]:
        if generation not in self._fetched:
            reply = yield from self._fetch_ahead(generation, errors_of)
            self._fetched = {subset.generation: subset.cases for subset in reply.subsets}
        return list(self._fetched[generation])

    def _fetch_ahead(
        self, generation: int, errors_of: AsyncErrorsOf | None
    ) -> Flow[SessionDownsampleReply]:
        count = self._count_ahead(generation)
        due = self.next_refresh
        if errors_of is None or due is None or generation < due.generation:
            try:
                return (yield from self._downsample(generation, None, count))
            except ErrorsRequiredError as error:
                if errors_of is None:
                    raise
                due = error.next_refresh
        errors = yield Evaluate(errors_of, list(due.parents))
        return (yield from self._downsample(generation, errors, count))

    def _count_ahead(self, generation: int) -> int:
        interval = self.settings.refresh_interval
        size = self.settings.size or max(1, int((self.settings.rate or 1) * self.n_cases))
        most = min(_MOST_GENERATIONS_AHEAD, max(1, _MOST_INDICES_AHEAD // size))
        return min(interval - generation % interval, most)

    def _downsample(
        self, generation: int, errors: Errors | None, count: int
    ) -> Flow[SessionDownsampleReply]:
        fields = {"generation": generation, "count": count}
        call = post_errors(f"{self._path}/downsample", errors, fields)
        reply = yield from fetch(call, SessionDownsampleReply)
        last = reply.subsets[-1].generation
        # The reply about an earlier generation names a refresh that has since been made.
        if self.latest_generation is None or last >= self.latest_generation:
            self.latest_generation, self.next_refresh = last, reply.next_refresh
        return reply

    def _rewind(self, generation: int) -> Flow[Self]:
        self._fetched = {}
        return self._update(post(f"{self._path}/rewind", {"generation": generation}, once=True))

    def _reload(self) -> Flow[Self]:
        self._fetched = {}
        return self._update(get(self._path))

    def _case_counts(self) -> Flow[CaseCounts]:
        return fetch(get(f"{self._path}/cases"), CaseCounts)


class Session(_SessionFlows):
    """A session on the server. Use one from one thread at a time."""

    @property
    def _driver(self) -> Driver:
        return cast(Driver, self._connection)

    def cases(self, generation: int, errors_of: ErrorsOf | None = None) -> list[int]:
        """The cases on which to evaluate this generation.

        When a refresh is due, `errors_of(parents)` must give the errors of those members of the
        population on all cases. One request fetches every generation up to the next refresh,
        and all of them count as served.
        """
        return self._driver.run(self._cases(generation, errors_of))

    def downsample(
        self, generation: int, errors: Errors | None = None, *, count: int = 1
    ) -> SessionDownsampleReply:
        """One request, with its whole reply: also the excluded cases and the warnings."""
        return self._driver.run(self._downsample(generation, errors, count))

    def rewind(self, generation: int) -> Self:
        """Forget this generation and all later ones, as after a restart from a checkpoint."""
        return self._driver.run(self._rewind(generation))

    def case_counts(self) -> CaseCounts:
        """How often each case was picked, and how often excluded."""
        return self._driver.run(self._case_counts())

    def reload(self) -> Self:
        """Read the session's state from the server again."""
        return self._driver.run(self._reload())

    def delete(self) -> None:
        self._driver.run(delete(self._path))


class AsyncSession(_SessionFlows):
    """`Session`, awaited. `errors_of` may be a coroutine function."""

    @property
    def _driver(self) -> AsyncDriver:
        return cast(AsyncDriver, self._connection)

    async def cases(self, generation: int, errors_of: AsyncErrorsOf | None = None) -> list[int]:
        return await self._driver.run(self._cases(generation, errors_of))

    async def downsample(
        self, generation: int, errors: Errors | None = None, *, count: int = 1
    ) -> SessionDownsampleReply:
        return await self._driver.run(self._downsample(generation, errors, count))

    async def rewind(self, generation: int) -> Self:
        return await self._driver.run(self._rewind(generation))

    async def case_counts(self) -> CaseCounts:
        return await self._driver.run(self._case_counts())

    async def reload(self) -> Self:
        return await self._driver.run(self._reload())

    async def delete(self) -> None:
        await self._driver.run(delete(self._path))


class Sessions:
    """`client.sessions`."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def create(
        self, *, n_cases: int, population_size: int, **options: Unpack[SessionOptions]
    ) -> Session:
        return self._driver.run(Session._create(n_cases, population_size, options, self._driver))

    def get(self, id: str) -> Session:
        return self._driver.run(Session._get(id, self._driver))

    def list(self) -> list[Session]:
        """All sessions, newest first."""
        return self._driver.run(Session._list(self._driver))


class AsyncSessions:
    """`Sessions`, awaited."""

    def __init__(self, driver: AsyncDriver) -> None:
        self._driver = driver

    async def create(
        self, *, n_cases: int, population_size: int, **options: Unpack[SessionOptions]
    ) -> AsyncSession:
        flow = AsyncSession._create(n_cases, population_size, options, self._driver)
        return await self._driver.run(flow)

    async def get(self, id: str) -> AsyncSession:
        return await self._driver.run(AsyncSession._get(id, self._driver))

    async def list(self) -> list[AsyncSession]:
        return await self._driver.run(AsyncSession._list(self._driver))
