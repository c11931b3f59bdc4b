"""`GET /health` and `GET /metrics`."""

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from roids_service.api.requests.parameters import TheRuns
from roids_service.metrics import exposition
from roids_wire.base import Health

router = APIRouter(tags=["server"])


@router.head("/health", include_in_schema=False)
@router.get("/health")
async def health(request: Request) -> Health:
    """Answers once the server can take work."""
    return Health(status="ok", version=request.app.version)


@router.get("/metrics", response_class=PlainTextResponse, response_model=None)
def get_metrics(runs: TheRuns) -> PlainTextResponse:
    """This server's metrics, in Prometheus's text format."""
    return PlainTextResponse(exposition(runs.counts()), media_type=CONTENT_TYPE_PLAIN_0_0_4)
