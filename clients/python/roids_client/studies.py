"""Studies: methods compared over problems and repetitions."""

from typing import ClassVar, Self, TypeVar, Unpack

from roids_client._calls import post
from roids_client._flow import Flow, fetch_all
from roids_client._handle import Handles
from roids_client._job import Job
from roids_client._operation import Awaited, Blocking, handle_operation, operation
from roids_client.options import StudyOptions
from roids_wire.studies import StudyFormat, StudyInfo, StudyPage


class _Study(StudyInfo, Job):
    _collection: ClassVar[str] = "/studies"

    @handle_operation
    def wait(self, timeout: float | None = None) -> Flow[Self]:
        """Wait until all its runs have ended, however they end, at most `timeout` seconds."""
        yield from self._poll(timeout, tables=False)
        return (yield from self._reload())

    @operation
    def export(self, format: StudyFormat) -> Flow[str]:
        """The `format` is "markdown", "latex", "summary_csv", "pairs_csv" or "runs_csv"."""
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


class _Studies(Handles[S]):
    @operation
    def create(self, **options: Unpack[StudyOptions]) -> Flow[S]:
        """Start every one of `methods` on every one of `problems`, `repetitions` times.

        Args:
            problems: Names of built-in problems, or dictionaries with a `dataset_id`.
            methods: Names, by default "rds", "ids" and "roids", or dictionaries with a `name` and
                their own `sampling` and `gp`.
            repetitions: 30 by default. Repetition r has the seed `seed` + r.
            equal_cost: False gives all methods equal generations, in place of equal evaluations.
            preset, sampling, gp, engine, test_fraction, split, name: As for a run.
        """
        return self._kind._open(post("/studies", options, once=True), self._connection)

    @operation
    def list(self, *, name: str | None = None) -> Flow[list[S]]:
        """All studies or those with this `name`, newest first, without their tables."""
        studies = yield from fetch_all("/studies", StudyPage, name=name)
        return [self._kind._of(study, self._connection) for study in studies]


class Studies(_Studies[Study], Blocking):
    """`client.studies`."""

    _kind = Study


class AsyncStudies(_Studies[AsyncStudy], Awaited):
    """`Studies`, awaited."""

    _kind = AsyncStudy
