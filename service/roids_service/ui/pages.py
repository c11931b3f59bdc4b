"""The dashboard's pages and scripts. One shell serves every page; app.js fills it by its path."""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse

from roids_service.api.keys import until_sign_out
from roids_service.errors import NotFoundError

_FOLDER = Path(__file__).parent
_STATIC = {path.name: path for path in (_FOLDER / "static").iterdir()}
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
_LISTS = ("runs", "sessions", "studies")
_HEADERS = {
    # Plotly sets styles on what it draws.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data: blob:; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    import jinja2

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True)
    content = templates.get_template(template).render(**values)
    return HTMLResponse(until_sign_out(request, content), status, _HEADERS)


def _shell(request: Request) -> Response:
    root = request.scope.get("root_path", "")
    has_keys = bool(request.app.state.keys)
    user = has_keys and request.state.user
    styles = sorted((name for name in _STATIC if name.endswith(".css")), key="style.css".__ne__)
    return page(request, "shell.html", root=root, has_keys=has_keys, user=user, styles=styles)


for _path in (
    "",
    "/datasets",
    "/datasets/new",
    *(f"/{name}{id}" for name in _LISTS for id in ("", "/{id}")),
):
    router.add_api_route(f"/ui{_path}", _shell)


@router.get("/")
@router.get("/ui/")
def to_dashboard(request: Request) -> Response:
    return RedirectResponse(request.scope.get("root_path", "") + "/ui")


@router.get("/ui/static/plotly.js")
def chart_library() -> Response:
    path = str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))
    headers = _HEADERS | {"Cache-Control": "private, max-age=86400"}
    return FileResponse(path, headers=headers, media_type=_MEDIA_TYPES[".js"])


@router.get("/ui/static/{name}")
def static_file(name: str) -> Response:
    if (path := _STATIC.get(name)) is None:
        raise NotFoundError("route_not_found", "The dashboard has no such file. Reload its page.")
    return FileResponse(path, headers=_HEADERS, media_type=_MEDIA_TYPES.get(path.suffix))
