"""`GET /metrics`."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from roids_service.api.requests.parameters import TheRuns
from roids_service.metrics import exposition

router = APIRouter(tags=["server"])


@router.get("/metrics", response_class=PlainTextResponse, response_model=None)
def get_metrics(runs: TheRuns) -> PlainTextResponse:
    """This server's metrics, in Prometheus's text format."""
    return PlainTextResponse(exposition(runs.counts()), media_type=CONTENT_TYPE_PLAIN_0_0_4)
