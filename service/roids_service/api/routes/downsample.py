"""`POST /downsample`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from roids_client.models.sampling import DownsampleReply, DownsampleRequest
from roids_service.api.bodies import Body
from roids_service.api.error_replies import problems
from roids_service.api.heavy_calls import heavy_reply
from roids_service.sampling import stateless

router = APIRouter(tags=["sampling"])


@router.post("/downsample", response_model=DownsampleReply, responses=problems(413, 422, 429, 503))
async def downsample(
    request: Request,
    body: Annotated[DownsampleRequest, Depends(Body(DownsampleRequest))],
) -> Response:
    """Pick cases from a matrix of errors. The same request always gives the same subsets."""
    return await heavy_reply(request, stateless.downsample, body)
