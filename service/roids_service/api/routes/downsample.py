"""`POST /downsample`."""

from typing import Annotated

from fastapi import APIRouter, Depends

from roids_client.models.sampling import DownsampleReply, DownsampleRequest
from roids_service.api.bodies import Body
from roids_service.api.error_replies import problems
from roids_service.sampling import stateless

router = APIRouter(tags=["sampling"])


@router.post("/downsample", responses=problems(413, 422))
def downsample(
    request: Annotated[DownsampleRequest, Depends(Body(DownsampleRequest))],
) -> DownsampleReply:
    """Pick cases from a matrix of errors. The same request always gives the same subsets."""
    return stateless.downsample(request)
