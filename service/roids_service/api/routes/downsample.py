"""`POST /downsample`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from roids_service.api.heavy_calls import heavy_reply
from roids_service.api.replies.problems import problems
from roids_service.api.requests.bodies import Body
from roids_service.sampling import stateless
from roids_wire.sampling import DownsampleReply, DownsampleRequest

router = APIRouter(tags=["sampling"])


@router.post("/downsample", response_model=DownsampleReply, responses=problems(413, 422, 429, 503))
async def downsample(
    request: Request,
    body: Annotated[DownsampleRequest, Depends(Body(DownsampleRequest))],
) -> Response:
    """Pick cases from a matrix of errors. The same request always gives the same subsets."""
    return await heavy_reply(request, stateless.downsample, body)
