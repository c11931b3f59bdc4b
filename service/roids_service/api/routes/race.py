"""`POST /race`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from roids_service.api.heavy_calls import heavy_reply
from roids_service.api.replies.problems import problems
from roids_service.api.requests.bodies import Body
from roids_service.sampling import races
from roids_wire.races import RaceReply, RaceRequest

router = APIRouter(tags=["sampling"])


@router.post("/race", response_model=RaceReply, responses=problems(413, 422, 429, 503))
async def race(
    request: Request, body: Annotated[RaceRequest, Depends(Body(RaceRequest))]
) -> Response:
    """Say what to evaluate next in order to find the best member. The server stores nothing."""
    return await heavy_reply(request, races.race, body)
