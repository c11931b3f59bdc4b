"""What the lists and a session's page need beyond the API."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from roids_service.api.heavy_calls import heavy_reply
from roids_service.api.requests.parameters import PageQuery, TheSessions
from roids_service.errors import NotFoundError
from roids_service.store.search import Kind
from roids_wire.base import Name
from roids_wire.runs import Status

router = APIRouter(prefix="/ui/views", include_in_schema=False)


class ListQuery(PageQuery):
    search: Name = ""
    status: Status | None = None  # Of runs, like the next.
    study_id: Name | None = None


@router.get("/lists/{kind}")
def list_page(kind: Kind, query: Annotated[ListQuery, Query()], request: Request) -> dict[str, Any]:
    """A page of the items that match, their total, and the names of the data sets among them."""
    backend = request.app.state.backend
    filters = query.model_dump(include={"status", "study_id"}, exclude_none=True)
    matches = backend.search.matches(kind, query.search, filters if kind == "runs" else {})
    rest = [each for each in matches if query.cursor is None or each[0] <= int(query.cursor)]
    store = backend.sessions if kind == "sessions" else getattr(backend, kind).store
    items = []
    for _, id in rest[: query.limit]:
        with suppress(NotFoundError):  # It was deleted just now.
            items.append(store.get(id).model_dump(mode="json"))
    return {
        "items": items,
        "total": len(matches),
        "n_newer": len(matches) - len(rest),
        "next_cursor": str(rest[query.limit][0]) if len(rest) > query.limit else None,
        "datasets": backend.search.dataset_names({item.get("dataset_id") or "" for item in items}),
    }


@router.get("/sessions/{id}")
async def session_overview(id: str, request: Request, sessions: TheSessions) -> Response:
    return await heavy_reply(request, sessions.overview, id)
