"""What routes take besides their bodies."""

from typing import Annotated, Any

from fastapi import Depends, Header, Request
from pydantic import BaseModel, ConfigDict, Field

from roids_service.datasets import Datasets
from roids_service.runs.runs import Runs
from roids_service.sampling.sessions import Sessions
from roids_service.studies.studies import Studies
from roids_wire.base import INTEGER_LIMIT, Name
from roids_wire.runs import ModelFormat, PictureFormat, Status
from roids_wire.studies import StudyFormat


def _service(name: str) -> Any:
    async def of(request: Request) -> Any:  # FastAPI would send a plain function to a thread.
        return getattr(request.app.state.backend, name)

    return Depends(of)


TheDatasets = Annotated[Datasets, _service("datasets")]
TheStudies = Annotated[Studies, _service("studies")]
TheSessions = Annotated[Sessions, _service("sessions")]
TheRuns = Annotated[Runs, _service("runs")]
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
    runs.store.get(id)  # An unknown id must be refused before the stream starts.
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


class PictureQuery(SizeQuery):
    format: PictureFormat = "svg"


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
