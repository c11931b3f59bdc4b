"""The routes under `/runs`, and `GET /problems`."""

from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent

from roids_service.api.heavy_calls import heavy_reply, in_turn
from roids_service.api.replies.events import run_events
from roids_service.api.replies.problems import problems
from roids_service.api.replies.text import text, text_example
from roids_service.api.requests.bodies import Body
from roids_service.api.requests.parameters import (
    FirstEvent,
    HistoryQuery,
    Key,
    ModelExportQuery,
    PageQuery,
    PictureQuery,
    RunsQuery,
    SizeQuery,
    TheRuns,
)
from roids_service.api.requests.uploads import Upload, read_rows_upload, request_body
from roids_service.datasets import PredictFields
from roids_service.runs.problems import problem_page
from roids_wire.assessment import Assessment
from roids_wire.runs import (
    ExtendRequest,
    FilePrediction,
    Front,
    HistoryPage,
    Inversion,
    InvertRequest,
    Prediction,
    PredictRequest,
    ProblemPage,
    RunCaseCounts,
    RunChanges,
    RunInfo,
    RunPage,
    RunRequest,
)

_PICTURES = {"png": "image/png", "svg": "image/svg+xml"}

router = APIRouter(tags=["runs"], responses=problems(422, 503))


@router.get("/problems")
def list_problems(query: Annotated[PageQuery, Query()]) -> ProblemPage:
    """The problems that a run can name instead of bringing data."""
    return problem_page(query.limit, query.cursor)


@router.post(
    "/runs", status_code=202, response_model=RunInfo, responses=problems(404, 409, 413, 429)
)
async def create_run(
    request: Request,
    body: Annotated[RunRequest, Depends(Body(RunRequest))],
    runs: TheRuns,
    key: Key = None,
) -> Response:
    """Queue a search for a formula."""
    return await heavy_reply(request, runs.create, body, key, status=202)


@router.get("/runs")
def list_runs(query: Annotated[RunsQuery, Query()], runs: TheRuns) -> RunPage:
    """The runs that pass every filter, newest first."""
    filters = query.model_dump(include={"status", "name", "study_id"})
    return runs.store.page(query.limit, query.cursor, ids=query.id, **filters)


@router.get("/runs/{id}", responses=problems(404))
def get_run(id: str, runs: TheRuns) -> RunInfo:
    """The run's status, and its best model so far."""
    return runs.store.get(id)


@router.patch("/runs/{id}", responses=problems(404, 413))
def rename_run(
    id: str, request: Annotated[RunChanges, Depends(Body(RunChanges))], runs: TheRuns
) -> RunInfo:
    """Give the run another name. Nothing else about it changes."""
    return runs.store.rename(id, request.name)


@router.delete("/runs/{id}", status_code=204, responses=problems(404, 409))
def delete_run(id: str, runs: TheRuns) -> None:
    """Stop the run if need be, and forget it with its data and model."""
    runs.store.delete(id)


@router.post("/runs/{id}/pause", responses=problems(404, 409))
def pause_run(id: str, runs: TheRuns) -> RunInfo:
    """Hold the run at its latest checkpoint."""
    return runs.command(id, "pause")


@router.post("/runs/{id}/resume", responses=problems(404, 409, 429))
def resume_run(id: str, runs: TheRuns) -> RunInfo:
    """Queue a paused run again. It ends as it would have without the pause."""
    return runs.command(id, "resume")


@router.post("/runs/{id}/cancel", responses=problems(404, 409))
def cancel_run(id: str, runs: TheRuns) -> RunInfo:
    """End the run at its latest checkpoint, keeping its best model so far."""
    return runs.command(id, "cancel")


@router.post("/runs/{id}/extend", status_code=202, responses=problems(404, 409, 413, 429))
def extend_run(
    id: str,
    request: Annotated[ExtendRequest, Depends(Body(ExtendRequest))],
    runs: TheRuns,
    key: Key = None,
) -> RunInfo:
    """Queue a new run, which searches on from where this one ended."""
    return runs.extend(id, request, key)


@router.get("/runs/{id}/history", responses=problems(404))
def get_run_history(id: str, query: Annotated[HistoryQuery, Query()], runs: TheRuns) -> HistoryPage:
    """The completed generations, oldest first."""
    return runs.store.history(id, query.limit, query.cursor)


@router.get("/runs/{id}/events", response_class=EventSourceResponse, responses=problems(404))
async def follow_run(
    id: str, first: FirstEvent, runs: TheRuns, request: Request
) -> AsyncIterator[ServerSentEvent]:
    """The history's items as they come, each with its generation as id; then `done`, with the run.

    A stream that ends without `done` was cut off: connect again with `Last-Event-ID`.
    """
    async for event in run_events(runs, id, first, request.app.state.is_stopping):
        yield event


@router.get("/runs/{id}/cases", response_model=RunCaseCounts, responses=problems(404, 429))
async def count_run_cases(id: str, request: Request, runs: TheRuns) -> Response:
    """How often each training row was picked, and how often excluded."""
    return await heavy_reply(request, runs.case_counts, id)


@router.post(
    "/runs/{id}/predict", response_model=Prediction, responses=problems(404, 409, 413, 429)
)
async def predict(
    id: str,
    request: Request,
    body: Annotated[PredictRequest, Depends(Body(PredictRequest))],
    runs: TheRuns,
) -> Response:
    """Evaluate the run's best model so far."""
    return await heavy_reply(request, runs.predict, id, body)


@router.post(
    "/runs/{id}/predict/file",
    response_model=FilePrediction,
    responses=problems(404, 409, 413, 429),
    openapi_extra=request_body(PredictFields),
)
async def predict_file(
    id: str,
    request: Request,
    upload: Annotated[Upload[PredictFields], Depends(read_rows_upload)],
    runs: TheRuns,
) -> Response:
    """Evaluate the model on a file, whose columns are matched by name."""
    return await heavy_reply(request, runs.predict_file, id, upload.content, upload.fields)


@router.post("/runs/{id}/invert", responses=problems(404, 409, 413, 429))
async def invert(
    id: str,
    request: Request,
    body: Annotated[InvertRequest, Depends(Body(InvertRequest))],
    runs: TheRuns,
) -> Inversion:
    """Which input gives each target, for a formula of one column."""
    return await in_turn(request, lambda: runs.results(id).invert(body))


@router.get(
    "/runs/{id}/picture",
    response_class=Response,
    responses=problems(404, 409, 429)
    | {200: {"content": {each: {} for each in _PICTURES.values()}}},
)
async def draw_run(
    id: str, query: Annotated[PictureQuery, Query()], runs: TheRuns, request: Request
) -> Response:
    """The rows with the formula, its bands and the residuals."""
    content = await in_turn(request, lambda: runs.results(id).picture(query.size, query.format))
    return Response(content, media_type=_PICTURES[query.format])


@router.get("/runs/{id}/assessment", responses=problems(404, 409, 429))
async def assess_run(
    id: str, query: Annotated[SizeQuery, Query()], runs: TheRuns, request: Request
) -> Assessment:
    """How far to trust the model: a verdict, its errors beside a baseline's, and its constants."""
    return await in_turn(
        request, lambda: Assessment(**asdict(runs.results(id).assessed(query.size)[-1]))
    )


@router.get(
    "/runs/{id}/suspects",
    response_class=Response,
    responses=problems(404, 409, 429)
    | text_example("row,age,strength,predicted,score", "text/csv"),
)
async def list_suspects(
    id: str, query: Annotated[SizeQuery, Query()], runs: TheRuns, request: Request
) -> Response:
    """The suspect rows with their cells, the worst first."""
    return text(await in_turn(request, lambda: runs.results(id).suspects(query.size)), "text/csv")


@router.get("/runs/{id}/front", responses=problems(404, 409, 429))
async def get_run_front(id: str, runs: TheRuns, request: Request) -> Front:
    """The models that trade size against error, from the smallest."""
    return await in_turn(request, lambda: runs.results(id).front())


@router.get(
    "/runs/{id}/export",
    response_class=Response,
    responses=problems(404, 409) | text_example("2.5*sin(age) + water", "text/plain"),
)
def export_model(id: str, query: Annotated[ModelExportQuery, Query()], runs: TheRuns) -> Response:
    """The run's model as a formula to read, as source code, or as JSON for `roids.Model`."""
    return text(runs.results(id).export(query.format, query.size, query.digits))
