"""The entry points of the SDK."""

from collections.abc import Callable, Mapping
from typing import Any, Self, Unpack

from roids_client import _races
from roids_client._calls import get, post_errors
from roids_client._drivers import AsyncDriver, Driver
from roids_client._flow import Flow, fetch, fetch_all
from roids_client._operation import Awaited, Blocking, operation
from roids_client.datasets import AsyncDatasets, Datasets
from roids_client.options import DownsampleOptions, Errors, RaceOptions, StepOptions
from roids_client.runs import AsyncRuns, Runs
from roids_client.sessions import AsyncSessions, Sessions
from roids_client.studies import AsyncStudies, Studies
from roids_wire.base import Health
from roids_wire.races import RaceReply
from roids_wire.runs import Problem, ProblemPage
from roids_wire.sampling import DownsampleReply

_URL = "http://127.0.0.1:8000"
_TIMEOUT = 300.0
_RETRY_SECONDS = 60.0


class _Client:
    @operation
    def downsample(
        self, errors: Errors | None = None, **options: Unpack[DownsampleOptions]
    ) -> Flow[DownsampleReply]:
        """As `roids.downsample`: subsets from one matrix. The server stores nothing."""
        return fetch(post_errors("/downsample", errors, options), DownsampleReply)

    @operation
    def race(self, known: Errors | None = None, **options: Unpack[StepOptions]) -> Flow[RaceReply]:
        """As `roids.race`: one step of a race."""
        return _races.step(known, options)

    @operation
    def best(
        self,
        measure: Callable[[Any, Any], Any],
        n_members: int | None = None,
        n_cases: int | None = None,
        *,
        known: Errors | Mapping[str, Any] | None = None,
        **options: Unpack[RaceOptions],
    ) -> Flow[RaceReply]:
        """As `roids.best`: a whole race, with one call to the server for each step."""
        return _races.best(measure, (n_members, n_cases), known, options)

    @operation
    def problems(self) -> Flow[list[Problem]]:
        """The built-in problems."""
        return fetch_all("/problems", ProblemPage)

    @operation
    def health(self) -> Flow[Health]:
        """Returns once the server can take work."""
        return fetch(get("/health"), Health)


class Client(_Client, Blocking):
    """A connection to the ROIDS server at `url`, which threads may share.

    `api_key` defaults to ROIDS_API_KEY. `timeout` is the most seconds to wait for one reply. A call
    that finds the server down or busy is repeated for up to `retry_seconds`, and acts only once.
    """

    def __init__(
        self,
        url: str = _URL,
        *,
        api_key: str | None = None,
        timeout: float | None = _TIMEOUT,
        retry_seconds: float = _RETRY_SECONDS,
    ) -> None:
        self._connection = Driver(url, api_key, timeout, retry_seconds)
        self.sessions = Sessions(self._connection)
        self.datasets = Datasets(self._connection)
        self.runs = Runs(self._connection)
        self.studies = Studies(self._connection)

    def close(self) -> None:
        """Drop the connections, as leaving a `with` block does."""
        self._connection.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncClient(_Client, Awaited):
    """`Client` for asyncio: the same calls, awaited."""

    def __init__(
        self,
        url: str = _URL,
        *,
        api_key: str | None = None,
        timeout: float | None = _TIMEOUT,
        retry_seconds: float = _RETRY_SECONDS,
    ) -> None:
        self._connection = AsyncDriver(url, api_key, timeout, retry_seconds)
        self.sessions = AsyncSessions(self._connection)
        self.datasets = AsyncDatasets(self._connection)
        self.runs = AsyncRuns(self._connection)
        self.studies = AsyncStudies(self._connection)

    async def close(self) -> None:
        await self._connection.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
