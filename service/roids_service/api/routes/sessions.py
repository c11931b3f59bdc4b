"""The routes under `/sessions`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from roids_service.api.heavy_calls import heavy_reply
from roids_service.api.replies.problems import problems
from roids_service.api.requests.bodies import Body
from roids_service.api.requests.parameters import Key, PageQuery, TheSessions
from roids_wire.sessions import (
    CaseCounts,
    Findings,
    GrowRequest,
    MeasurementRequest,
    RewindRequest,
    SessionDownsampleReply,
    SessionDownsampleRequest,
    SessionInfo,
    SessionPage,
    SessionRequest,
    TellReply,
    TellRequest,
)

router = APIRouter(tags=["sessions"], responses=problems(422, 503))


@router.post("/sessions", status_code=201, responses=problems(409, 413))
def create_session(
    request: Annotated[SessionRequest, Depends(Body(SessionRequest))],
    sessions: TheSessions,
    key: Key = None,
) -> SessionInfo:
    """Start following a population. `next_refresh` says whose errors to send first."""
    return sessions.create(request, key)


@router.get("/sessions")
def list_sessions(query: Annotated[PageQuery, Query()], sessions: TheSessions) -> SessionPage:
    """The sessions, newest first."""
    return sessions.page(query.limit, query.cursor)


@router.get("/sessions/{id}", responses=problems(404))
def get_session(id: str, sessions: TheSessions) -> SessionInfo:
    """The session's settings, and how far it has come."""
    return sessions.get(id)


@router.delete("/sessions/{id}", status_code=204, responses=problems(404))
def delete_session(id: str, sessions: TheSessions) -> None:
    """Forget the session, with its errors and counts."""
    sessions.delete(id)


@router.post(
    "/sessions/{id}/downsample",
    response_model=SessionDownsampleReply,
    responses=problems(404, 409, 413, 429),
)
async def downsample_session(
    id: str,
    request: Request,
    body: Annotated[SessionDownsampleRequest, Depends(Body(SessionDownsampleRequest))],
    sessions: TheSessions,
) -> Response:
    """A generation's cases. Repeating a call gives the same reply, and counts once."""
    return await heavy_reply(request, sessions.downsample, id, body)


@router.post(
    "/sessions/{id}/tell", response_model=TellReply, responses=problems(404, 409, 413, 429)
)
async def tell_session(
    id: str,
    request: Request,
    body: Annotated[TellRequest, Depends(Body(TellRequest))],
    sessions: TheSessions,
) -> Response:
    """Tell the session how some members did in a generation, and get the next one's cases."""
    return await heavy_reply(request, sessions.tell, id, body)


@router.post(
    "/sessions/{id}/measurements", response_model=TellReply, responses=problems(404, 409, 413, 429)
)
async def measure_session(
    id: str,
    request: Request,
    body: Annotated[MeasurementRequest, Depends(Body(MeasurementRequest))],
    sessions: TheSessions,
) -> Response:
    """Send the errors that `measure` asked for, and get the next generation's cases anew."""
    return await heavy_reply(request, sessions.measure, id, body)


@router.get("/sessions/{id}/findings", response_model=Findings, responses=problems(404, 409, 429))
async def get_session_findings(id: str, request: Request, sessions: TheSessions) -> Response:
    """The cases that the session takes for wrong or hard, and the evaluations made."""
    return await heavy_reply(request, sessions.findings, id)


@router.post("/sessions/{id}/grow", responses=problems(404, 409, 413))
def grow_session(
    id: str, request: Annotated[GrowRequest, Depends(Body(GrowRequest))], sessions: TheSessions
) -> SessionInfo:
    """Add cases at the end. `roids` and `ids` then need errors on all of them."""
    return sessions.grow(id, request)


@router.post("/sessions/{id}/rewind", responses=problems(404, 409, 413))
def rewind_session(
    id: str,
    request: Annotated[RewindRequest, Depends(Body(RewindRequest))],
    sessions: TheSessions,
    key: Key = None,
) -> SessionInfo:
    """Forget a generation and all later ones, as after a restart from a checkpoint."""
    return sessions.rewind(id, request, key)


@router.get("/sessions/{id}/cases", response_model=CaseCounts, responses=problems(404, 429))
async def count_session_cases(id: str, request: Request, sessions: TheSessions) -> Response:
    """How often each case was picked, and how often excluded."""
    return await heavy_reply(request, sessions.case_counts, id)
