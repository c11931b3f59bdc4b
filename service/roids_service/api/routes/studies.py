"""The routes under `/studies`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from roids_service.api.heavy_calls import heavy_reply, in_turn
from roids_service.api.keys import until_sign_out
from roids_service.api.replies.problems import problems
from roids_service.api.replies.text import text, text_example
from roids_service.api.requests.bodies import Body
from roids_service.api.requests.parameters import (
    Key,
    NameQuery,
    StudyExportQuery,
    StudyQuery,
    TheStudies,
)
from roids_wire.studies import StudyInfo, StudyPage, StudyRequest

router = APIRouter(tags=["studies"], responses=problems(422, 503))


@router.post(
    "/studies", status_code=202, response_model=StudyInfo, responses=problems(404, 409, 413, 429)
)
async def create_study(
    request: Request,
    body: Annotated[StudyRequest, Depends(Body(StudyRequest))],
    studies: TheStudies,
    key: Key = None,
) -> Response:
    """Queue every method on every problem. In each repetition all methods meet the same split."""
    return await heavy_reply(request, studies.create, body, key, status=202)


@router.get("/studies")
def list_studies(query: Annotated[NameQuery, Query()], studies: TheStudies) -> StudyPage:
    """The studies, newest first, without their tables."""
    return studies.store.page(query.limit, query.cursor, query.name)


@router.get("/studies/{id}", responses=problems(404))
def get_study(id: str, query: Annotated[StudyQuery, Query()], studies: TheStudies) -> StudyInfo:
    """The study's progress, and its statistics so far."""
    return studies.get(id, tables=query.tables)


@router.delete("/studies/{id}", status_code=204, responses=problems(404))
def delete_study(id: str, studies: TheStudies) -> None:
    """Stop the study if need be, and forget it with all its runs."""
    studies.store.delete(id)


@router.post("/studies/{id}/pause", responses=problems(404, 409))
def pause_study(id: str, studies: TheStudies) -> StudyInfo:
    """Hold all its runs at their latest checkpoints."""
    return studies.command(id, "pause")


@router.post("/studies/{id}/resume", responses=problems(404, 409, 429))
def resume_study(id: str, studies: TheStudies) -> StudyInfo:
    """Queue its paused runs again. It ends as it would have without the pause."""
    return studies.command(id, "resume")


@router.post("/studies/{id}/cancel", responses=problems(404, 409))
def cancel_study(id: str, studies: TheStudies) -> StudyInfo:
    """End it. The runs that had ended stay in its tables."""
    return studies.command(id, "cancel")


@router.get(
    "/studies/{id}/export",
    response_class=Response,
    responses=problems(404, 429)
    | text_example("problem,method,repetition,…", "text/csv", "text/plain"),
)
async def export_study(
    id: str, query: Annotated[StudyExportQuery, Query()], studies: TheStudies, request: Request
) -> Response:
    """A row for each run, or the statistics, as a file."""
    media_type = "text/csv" if query.format.endswith("csv") else "text/plain"
    return text(await in_turn(request, lambda: studies.export(id, query.format)), media_type)


@router.get(
    "/studies/{id}/report",
    response_class=Response,
    responses=problems(404, 429) | text_example("<!doctype html>…", "text/html"),
)
async def get_study_report(id: str, studies: TheStudies, request: Request) -> Response:
    """One self-contained page with the tables and figures so far. Drawing it can take a minute."""
    page = await in_turn(request, lambda: until_sign_out(request, studies.report(id)))
    return text(page, "text/html")
