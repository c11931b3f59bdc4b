"""Studies: methods compared over problems and repetitions."""

from typing import ClassVar, Self, TypeVar, Unpack

from roids_client._calls import post
from roids_client._flow import Flow, fetch_all
from roids_client._job import Job, Jobs
from roids_client._operation import Awaited, Blocking, handle_operation, operation
from roids_client.options import StudyOptions
from roids_wire.studies import StudyFormat, StudyInfo, StudyPage


class _Study(StudyInfo, Job):
    _collection: ClassVar[str] = "/studies"

    @handle_operation
    def wait(self, timeout: float | None = None) -> Flow[Self]:
        """Wait until all its runs have ended, however they end."""
        yield from self._poll(timeout, tables=False)
        return (yield from self._reload())

    @operation
    def export(self, format: StudyFormat) -> Flow[str]:
        """A row for each run, or the statistics, as the text of a file."""
        return self._text("export", format=format)

    @operation
    def report(self) -> Flow[str]:
        """A self-contained HTML page, with the tables and the figures."""
        return self._text("report")


class Study(_Study, Blocking):
    """A study on the server. Methods that return the study bring its fields up to date."""


class AsyncStudy(_Study, Awaited):
    """`Study`, awaited."""


S = TypeVar("S", bound=_Study)


class _Studies(Jobs[S]):
    @operation
    def create(self, **options: Unpack[StudyOptions]) -> Flow[S]:
        """Start every one of `methods` on every one of `problems`, `repetitions` times."""
        return self._kind._open(post("/studies", options, once=True), self._connection)

    @operation
    def list(self, *, name: str | None = None) -> Flow[list[S]]:
        """Newest first, and without their tables."""
        studies = yield from fetch_all("/studies", StudyPage, name=name)
        return [self._kind._of(study, self._connection) for study in studies]


class Studies(_Studies[Study], Blocking):
    """`client.studies`."""

    _kind = Study


class AsyncStudies(_Studies[AsyncStudy], Awaited):
    """`Studies`, awaited."""

    _kind = AsyncStudy
