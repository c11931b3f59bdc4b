"""Sessions: samplers on the server that follow a population through its generations."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Self, Unpack, cast

from roids_client._drivers import AsyncDriver, Driver
from roids_client._flow import delete
from roids_client._session_flows import Indices, SessionFlows
from roids_client.options import Errors, SessionOptions
from roids_wire.sessions import CaseCounts, Findings, SessionDownsampleReply

ErrorsOf = Callable[[list[int]], Errors]
AsyncErrorsOf = Callable[[list[int]], Errors | Awaitable[Errors]]


class Session(SessionFlows):
    """A session on the server. Use one from one thread at a time."""

    @property
    def _driver(self) -> Driver:
        return cast(Driver, self._connection)

    def cases(
        self, generation: int, errors_of: ErrorsOf | None = None, *, size: int | None = None
    ) -> list[int]:
        """The cases on which to evaluate this generation, and with `size` just so many.

        `errors_of` is for the paper's loop, which has no `tell`. When a refresh is due,
        `errors_of(parents)` must give those members' errors on all cases. One request then
        fetches every generation up to the next refresh, and all of them count as served.
        """
        return self._driver.run(self._cases(generation, errors_of, size))

    def tell(
        self,
        generation: int,
        errors: Errors,
        measure: Callable[[Indices, Indices], Errors] | None = None,
    ) -> None:
        """Tell the session how some members did in a generation: also late, or in parts.

        `errors` has a row for each member and a value for each of the generation's cases, or one
        fitness for each member. A masked array's masked cells were not evaluated. Now and then
        `measure(members, cases)` must give more errors in the same way. "roids" and "ids"
        need it; without it, "adaptive" learns from the subsets alone.
        """
        self._driver.run(self._tell(generation, errors, measure))

    def findings(self) -> Findings:
        """The cases that the session takes for wrong or hard, and the evaluations made."""
        return self._driver.run(self._findings())

    def grow(self, n_cases: int, strata: Iterable[Any] | None = None) -> Self:
        """Have `n_cases` in all from the next generation on. `strata` labels the new ones."""
        return self._driver.run(self._grow(n_cases, strata))

    def downsample(
        self,
        generation: int,
        errors: Errors | None = None,
        *,
        count: int = 1,
        size: int | None = None,
    ) -> SessionDownsampleReply:
        """One request, with its whole reply: also the excluded cases and the warnings."""
        return self._driver.run(self._served(generation, errors, count, size))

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


class AsyncSession(SessionFlows):
    """`Session`, awaited. `errors_of` and `measure` may be coroutine functions."""

    @property
    def _driver(self) -> AsyncDriver:
        return cast(AsyncDriver, self._connection)

    async def cases(
        self, generation: int, errors_of: AsyncErrorsOf | None = None, *, size: int | None = None
    ) -> list[int]:
        return await self._driver.run(self._cases(generation, errors_of, size))

    async def tell(
        self,
        generation: int,
        errors: Errors,
        measure: Callable[[Indices, Indices], Errors | Awaitable[Errors]] | None = None,
    ) -> None:
        await self._driver.run(self._tell(generation, errors, measure))

    async def findings(self) -> Findings:
        return await self._driver.run(self._findings())

    async def grow(self, n_cases: int, strata: Iterable[Any] | None = None) -> Self:
        return await self._driver.run(self._grow(n_cases, strata))

    async def downsample(
        self,
        generation: int,
        errors: Errors | None = None,
        *,
        count: int = 1,
        size: int | None = None,
    ) -> SessionDownsampleReply:
        return await self._driver.run(self._served(generation, errors, count, size))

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
        self, *, n_cases: int, population_size: int | None = None, **options: Unpack[SessionOptions]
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
        self, *, n_cases: int, population_size: int | None = None, **options: Unpack[SessionOptions]
    ) -> AsyncSession:
        flow = AsyncSession._create(n_cases, population_size, options, self._driver)
        return await self._driver.run(flow)

    async def get(self, id: str) -> AsyncSession:
        return await self._driver.run(AsyncSession._get(id, self._driver))

    async def list(self) -> list[AsyncSession]:
        return await self._driver.run(AsyncSession._list(self._driver))
