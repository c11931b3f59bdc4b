"""Studies: methods compared over problems and repetitions."""

from typing import ClassVar, Self, Unpack, cast

from roids_client._calls import post
from roids_client._drivers import AsyncDriver, Driver
from roids_client._flow import Flow, delete, fetch_all
from roids_client._job import Job
from roids_client.options import StudyOptions
from roids_wire.studies import StudyFormat, StudyInfo, StudyPage


class _StudyFlows(StudyInfo, Job):
    _collection: ClassVar[str] = "/studies"

    @classmethod
    def _create(cls, options: StudyOptions, driver: object) -> Flow[Self]:
        return cls._open(post(cls._collection, options, once=True), driver)

    @classmethod
    def _list(cls, name: str | None, driver: object) -> Flow[list[Self]]:
        studies = yield from fetch_all(cls._collection, StudyPage, name=name)
        return [cls._of(study, driver) for study in studies]

    def _wait(self, timeout: float | None) -> Flow[Self]:
        yield from self._poll(timeout, tables=False)
        return (yield from self._reload())


class Study(_StudyFlows):
    """A study on the server. Methods that return the study bring its fields up to date."""

    @property
    def _driver(self) -> Driver:
        return cast(Driver, self._connection)

    def wait(self, timeout: float | None = None) -> Self:
        """Wait until all its runs have ended, however they end."""
        return self._driver.run(self._wait(timeout))

    def export(self, format: StudyFormat) -> str:
        return self._driver.run(self._text("export", format=format))

    def report(self) -> str:
        """A self-contained HTML page, with the tables and the figures."""
        return self._driver.run(self._text("report"))

    def reload(self) -> Self:
        """Read the study's progress and tables from the server again."""
        return self._driver.run(self._reload())

    def pause(self) -> Self:
        return self._driver.run(self._command("pause"))

    def resume(self) -> Self:
        return self._driver.run(self._command("resume"))

    def cancel(self) -> Self:
        """End it for good. The runs that have ended stay in its tables."""
        return self._driver.run(self._command("cancel"))

    def delete(self) -> None:
        """Forget it, with all its runs."""
        self._driver.run(delete(self._path))


class AsyncStudy(_StudyFlows):
    """`Study`, awaited."""

    @property
    def _driver(self) -> AsyncDriver:
        return cast(AsyncDriver, self._connection)

    async def wait(self, timeout: float | None = None) -> Self:
        return await self._driver.run(self._wait(timeout))

    async def export(self, format: StudyFormat) -> str:
        return await self._driver.run(self._text("export", format=format))

    async def report(self) -> str:
        return await self._driver.run(self._text("report"))

    async def reload(self) -> Self:
        return await self._driver.run(self._reload())

    async def pause(self) -> Self:
        return await self._driver.run(self._command("pause"))

    async def resume(self) -> Self:
        return await self._driver.run(self._command("resume"))

    async def cancel(self) -> Self:
        return await self._driver.run(self._command("cancel"))

    async def delete(self) -> None:
        await self._driver.run(delete(self._path))


class Studies:
    """`client.studies`."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def create(self, **options: Unpack[StudyOptions]) -> Study:
        """Start every one of `methods` on every one of `problems`, `repetitions` times."""
        return self._driver.run(Study._create(options, self._driver))

    def get(self, id: str) -> Study:
        return self._driver.run(Study._get(id, self._driver))

    def list(self, *, name: str | None = None) -> list[Study]:
        """Newest first, and without their tables."""
        return self._driver.run(Study._list(name, self._driver))


class AsyncStudies:
    """`Studies`, awaited."""

    def __init__(self, driver: AsyncDriver) -> None:
        self._driver = driver

    async def create(self, **options: Unpack[StudyOptions]) -> AsyncStudy:
        return await self._driver.run(AsyncStudy._create(options, self._driver))

    async def get(self, id: str) -> AsyncStudy:
        return await self._driver.run(AsyncStudy._get(id, self._driver))

    async def list(self, *, name: str | None = None) -> list[AsyncStudy]:
        return await self._driver.run(AsyncStudy._list(name, self._driver))
