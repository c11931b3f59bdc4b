"""`GET /health`."""

from fastapi import APIRouter, Request

from roids_wire.base import Health

router = APIRouter(tags=["server"])


@router.head("/health", include_in_schema=False)
@router.get("/health")
async def health(request: Request) -> Health:
    """Answers once the server can take work."""
    return Health(status="ok", version=request.app.version)
