"""The FastAPI application."""

import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from typing import Any

from fastapi import FastAPI
from starlette.types import ASGIApp

import roids
from roids.warmup import warm_sampler
from roids_service.api.heavy_calls import HeavyCalls
from roids_service.api.keys import Keys
from roids_service.api.middleware.access import AccessGuard
from roids_service.api.middleware.caching import NoStore
from roids_service.api.middleware.monitoring import RequestMonitor
from roids_service.api.middleware.prefix import PathPrefix
from roids_service.api.openapi.additions import add_access, add_bodies
from roids_service.api.openapi.portability import make_portable
from roids_service.api.replies.problems import answer_errors_with_problems
from roids_service.api.routes import (
    datasets,
    docs,
    downsample,
    race,
    runs,
    server,
    sessions,
    studies,
)
from roids_service.backend import Backend
from roids_service.config import Config
from roids_service.ui import overviews, pages, sign_in, views

_ROUTERS = [each.router for each in (server, downsample, race, sessions, datasets, runs, studies)]


class _App(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        # Added middleware would not see the reply to a crash.
        return NoStore(super().build_middleware_stack())

    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        if "ProblemDetails" not in document["components"]["schemas"]:
            add_bodies(document, _ROUTERS)
            add_access(document, has_keys=bool(self.state.keys))
            make_portable(document)
        return document


def create_app(
    backend: Backend, config: Config, is_stopping: Callable[[], bool], prefix: str
) -> FastAPI:
    """Event streams end once `is_stopping`, since a server waits for its open replies."""
    app = _App(
        title="ROIDS",
        summary="Outlier-aware down-sampling for evolutionary computation.",
        version=roids.__version__,
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend = backend
    app.state.keys = Keys(config.users_by_key, backend.sign_outs)
    app.state.heavy_calls = HeavyCalls(backend, config)
    app.state.queues_by_route = {}
    app.state.is_stopping = is_stopping
    app.add_middleware(AccessGuard, keys=app.state.keys)
    app.add_middleware(RequestMonitor)
    if prefix:
        app.add_middleware(PathPrefix, prefix=prefix)
    answer_errors_with_problems(app)
    for router in (*_ROUTERS, *(part.router for part in (docs, pages, sign_in, views, overviews))):
        app.include_router(router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    threading.Thread(target=warm_sampler, name="warm-sampler", daemon=True).start()
    with closing(app.state.heavy_calls):
        yield
