"""Sessions on the server: the library's rules, over the database and within the limits."""

import json
import time
from datetime import UTC, datetime

from roids.sampling.core import SessionCore
from roids.sampling.methods import method_for
from roids.sampling.settings import SessionSettings
from roids.sampling.stateless import reply_of
from roids_client.models.sessions import (
    CaseCounts,
    NextRefresh,
    RewindRequest,
    SessionDownsampleReply,
    SessionDownsampleRequest,
    SessionInfo,
    SessionPage,
    SessionRequest,
)
from roids_service import limits
from roids_service.sampling.host import MethodCache, SessionHost
from roids_service.sampling.replies import reply_fields
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.listing import new_id
from roids_service.store.session_rows import StoredSession
from roids_service.store.sessions import SessionStore


class Sessions:
    def __init__(self, store: SessionStore) -> None:
        self._store = store
        self._methods = MethodCache()

    def create(self, request: SessionRequest, key: str | None = None) -> SessionInfo:
        settings = SessionSettings.parse(
            request.model_dump(include=set(SessionSettings.model_fields))
        )
        limits.CASES.check(request.n_cases, "n_cases")
        limits.POPULATION.check(request.population_size, "population_size")
        method_for(settings, request.n_cases).check_subset_fits()
        session = StoredSession(
            id=new_id(),
            name=request.name,
            n_cases=request.n_cases,
            population_size=request.population_size,
            first_generation=request.first_generation,
            keep_refreshes=request.keep_refreshes,
            settings=json.dumps(settings.model_dump()),
            created_at=time.time(),
        )
        return _info(self._store.create(session, IdempotencyKey.of(key, "sessions", request)))

    def get(self, id: str) -> SessionInfo:
        return _info(self._store.get(id))

    def page(self, limit: int, cursor: str | None = None) -> SessionPage:
        sessions, next_cursor = self._store.page(limit, cursor)
        return SessionPage(items=[_info(session) for session in sessions], next_cursor=next_cursor)

    def delete(self, id: str) -> None:
        self._store.delete(id)

    def rewind(self, id: str, request: RewindRequest, key: str | None = None) -> SessionInfo:
        once = IdempotencyKey.of(key, f"rewind {id}", request)
        return _info(self._store.rewind(id, request.generation, once))

    def case_counts(self, id: str) -> CaseCounts:
        return CaseCounts(**vars(self._store.case_counts(id)))

    def downsample(self, id: str, request: SessionDownsampleRequest) -> SessionDownsampleReply:
        if request.errors is not None:
            limits.MATRIX_CELLS.check(request.errors.size, "The number of values in errors")
        served = self._core(id).serve(request.generation, request.errors, request.count)
        due = served.next_refresh
        return SessionDownsampleReply(
            **reply_fields(reply_of(served.method, served.subsets)),
            next_refresh=NextRefresh(**vars(due)) if due else None,
        )

    def _core(self, id: str) -> SessionCore:
        return SessionCore(self._store.records(id), SessionHost(self._methods, id))


def _info(session: StoredSession) -> SessionInfo:
    due = session.plan.schedule.next_refresh(session.latest_refresh)
    return SessionInfo(
        id=session.id,
        name=session.name,
        n_cases=session.n_cases,
        population_size=session.population_size,
        first_generation=session.first_generation,
        keep_refreshes=session.keep_refreshes,
        settings=json.loads(session.settings),
        latest_generation=session.latest_generation,
        next_refresh=NextRefresh(**vars(due)) if due else None,
        created_at=datetime.fromtimestamp(session.created_at, UTC),
    )
