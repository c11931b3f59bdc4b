"""What routes take besides their bodies."""

from typing import Annotated

from fastapi import Depends, Header, Request
from pydantic import BaseModel, ConfigDict, Field

from roids_service.datasets import Datasets
from roids_service.runs.runs import Runs
from roids_service.sampling.sessions import Sessions
from roids_service.studies.studies import Studies
from roids_wire.base import INTEGER_LIMIT, Name
from roids_wire.runs import ModelFormat, Status
from roids_wire.studies import StudyFormat


# These are coroutines because FastAPI would send a plain function to a thread.
async def _sessions(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.backend.sessions
    return sessions


async def _runs(request: Request) -> Runs:
    runs: Runs = request.app.state.backend.runs
    return runs


async def _datasets(request: Request) -> Datasets:
    datasets: Datasets = request.app.state.backend.datasets
    return datasets


async def _studies(request: Request) -> Studies:
    studies: Studies = request.app.state.backend.studies
    return studies


TheDatasets = Annotated[Datasets, Depends(_datasets)]
TheStudies = Annotated[Studies, Depends(_studies)]
TheSessions = Annotated[Sessions, Depends(_sessions)]
TheRuns = Annotated[Runs, Depends(_runs)]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="A repeat with the same key and body gets the same reply, and acts once.",
    ),
]


def _first_event(
    id: str,
    runs: TheRuns,
    last: Annotated[
        int | None,
        Header(
            alias="Last-Event-ID",
            ge=0,
            lt=INTEGER_LIMIT,
            description="The generation after which to go on.",
        ),
    ] = None,
) -> int:
    runs.get(id)  # An unknown id must be refused before the stream starts.
    return 0 if last is None else last + 1


FirstEvent = Annotated[int, Depends(_first_event)]


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PageQuery(_Query):
    limit: int = Field(default=100, ge=1, le=1000)
    cursor: str | None = Field(
        default=None, pattern=r"^[0-9]{1,18}$", description="The `next_cursor` of the page before."
    )


class HistoryQuery(PageQuery):
    limit: int = Field(default=10_000, ge=1, le=10_000)


class NameQuery(PageQuery):
    name: Name | None = None


class RunsQuery(NameQuery):
    status: Status | None = None
    study_id: Name | None = None
    id: list[str] | None = Field(default=None, max_length=1000)


class SizeQuery(_Query):
    size: int | None = Field(default=None, description="Use the front's model of this size.")


class ModelExportQuery(_Query):
    format: ModelFormat
    size: int | None = Field(default=None, description="Export the front's model of this size.")
    digits: int | None = Field(
        default=None, ge=1, le=17, description="Round the constants of `text` and `latex`."
    )


class StudyQuery(_Query):
    tables: bool = Field(default=True, description="Leave them out to poll cheaply.")


class StudyExportQuery(_Query):
    format: StudyFormat
