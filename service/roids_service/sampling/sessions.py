"""Sessions: which refresh serves a generation, and when new errors are due or in conflict."""

import hashlib
import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.matrix import as_matrix, by_individual
from roids.sampling.pool import CasePool, check_subset_fits, refresh
from roids.sampling.schedule import Schedule
from roids.sampling.settings import SessionSettings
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
from roids_service.byte_cache import ByteCache
from roids_service.errors import ErrorsRequiredError
from roids_service.sampling.cost import check_cost
from roids_service.sampling.replies import draw, reply_fields
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.listing import new_id
from roids_service.store.sessions import (
    NewRefresh,
    SessionStore,
    Standing,
    StoredRefresh,
    StoredSession,
)

_CACHED_POOL_BYTES = 512 * 2**20
_CACHED_POOLS = 4096


@dataclass(frozen=True)
class _Errors:
    matrix: NDArray[np.float64]
    digest: str


@dataclass(frozen=True)
class _Source:
    """What a call's subsets are drawn from. `rds` has no refresh."""

    pool: CasePool
    refresh: StoredRefresh | NewRefresh | None

    @property
    def individuals(self) -> int:
        return 0 if self.pool.index is None else self.pool.index.points.shape[1]


class Sessions:
    def __init__(self, store: SessionStore) -> None:
        self._store = store
        # Keyed by all that a pool is made from, so that no entry can go stale.
        self._pools: ByteCache[tuple[str, int, str], CasePool] = ByteCache(
            _CACHED_POOL_BYTES, _CACHED_POOLS
        )

    def create(self, request: SessionRequest, key: str | None = None) -> SessionInfo:
        settings = SessionSettings.parse(
            request.model_dump(include=set(SessionSettings.model_fields))
        )
        limits.CASES.check(request.n_cases, "n_cases")
        limits.POPULATION.check(request.population_size, "population_size")
        check_subset_fits(settings, request.n_cases)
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
        tally = self._store.tally(id)
        return CaseCounts(
            generations=tally.generations,
            included=tally.included.tolist(),
            excluded=tally.excluded.tolist(),
        )

    def downsample(self, id: str, request: SessionDownsampleRequest) -> SessionDownsampleReply:
        generation = request.generation
        errors = None if request.errors is None else _identified(request.errors)
        # Another round follows only if another call has just changed the session.
        while True:
            standing = self._store.standing(id, generation)
            source = self._source(standing, generation, errors)
            if source is None:
                continue
            refreshed_at = source.refresh.generation if source.refresh else None
            due = _next_refresh(standing.session, refreshed_at)
            ends = (
                generation + request.count,
                due.generation if due else None,
                standing.following_refresh,
            )
            count = min(end for end in ends if end is not None) - generation
            check_cost(source.pool.settings, source.individuals, source.pool.n_cases, count)
            subsets = draw(source.pool, generation, count)
            if self._store.record(standing.session, source.refresh, subsets):
                fields = reply_fields(source.pool, subsets)
                return SessionDownsampleReply(**fields, next_refresh=due)

    def _source(
        self, standing: Standing, generation: int, errors: _Errors | None
    ) -> _Source | None:
        """None if the session has changed since `standing` was read."""
        session = standing.session
        _check_not_before_first(session, generation)
        settings = _settings(session.settings)
        if settings.method == "rds":
            return _Source(
                refresh(errors.matrix if errors else None, settings, session.n_cases), None
            )
        if errors is None:
            in_force = _refresh_in_force(standing, generation)
            pool = self._stored_pool(session, in_force)
            return _Source(pool, in_force) if pool else None
        pool = self._pool(session, errors)
        if session.latest_generation is None or generation > session.latest_generation:
            return _Source(
                pool, NewRefresh(generation, errors.digest, errors.matrix, pool.excluded)
            )
        _check_is_repeat(standing, generation, errors)
        return _Source(pool, _refresh_in_force(standing, generation))

    def _stored_pool(self, session: StoredSession, stored: StoredRefresh) -> CasePool | None:
        if pool := self._pools.get((session.settings, session.n_cases, stored.digest)):
            return pool
        matrix = self._store.matrix(session.id, stored)
        return None if matrix is None else self._pool(session, _Errors(matrix, stored.digest))

    def _pool(self, session: StoredSession, errors: _Errors) -> CasePool:
        key = (session.settings, session.n_cases, errors.digest)
        pool = self._pools.get(key)
        if pool is None:
            settings = _settings(session.settings)
            individuals, cases = by_individual(errors.matrix, settings, session.n_cases).shape
            check_cost(settings, individuals, cases, count=1)
            pool = refresh(errors.matrix, settings, session.n_cases)
            self._pools.put(key, pool, pool.nbytes)
        return pool


def _identified(errors: NDArray[np.float64]) -> _Errors:
    """Equal errors get one digest, however a failure or a zero was written."""
    limits.MATRIX_CELLS.check(errors.size, "The number of values in errors")
    matrix = np.add(as_matrix(errors), 0.0, order="C")
    matrix[~np.isfinite(matrix)] = np.nan
    digest = hashlib.sha256(str(matrix.shape).encode())
    digest.update(matrix.data)
    return _Errors(matrix, digest.hexdigest())


def _check_not_before_first(session: StoredSession, generation: int) -> None:
    if generation < session.first_generation:
        raise InvalidInputError(
            "generation_too_early",
            f"generation is {generation}, but the session's first_generation is "
            f"{session.first_generation}. Start from there.",
        )


def _check_is_repeat(standing: Standing, generation: int, errors: _Errors) -> None:
    """Errors for a generation that is past are only welcome if it is served from them anyway."""
    session, stored = standing.session, standing.refresh
    if (
        stored is None
        or stored.digest != errors.digest
        or generation >= _schedule(session).due_after(stored.generation)
    ):
        raise ConflictError(
            "generation_conflict",
            f"errors is new for generation {generation}, but the session has served generation "
            f"{session.latest_generation}. To go back, POST /sessions/{session.id}/rewind with "
            f"generation {generation}, and send the errors again.",
        )


def _refresh_in_force(standing: Standing, generation: int) -> StoredRefresh:
    session, stored = standing.session, standing.refresh
    schedule = _schedule(session)
    due = schedule.due_after(stored.generation if stored else None)
    if stored is None or generation >= due:
        next_refresh = NextRefresh(generation=due, parents=schedule.parents(due))
        raise ErrorsRequiredError(generation, next_refresh)
    if stored.matrix_id is None:
        raise ConflictError(
            "history_expired",
            f"generation {generation} needs the errors of generation {stored.generation}, which "
            f"are gone because keep_refreshes is {session.keep_refreshes}. Ask for a later "
            "generation, or rewind to this one and send errors.",
        )
    return stored


@lru_cache(maxsize=_CACHED_POOLS)
def _settings(stored: str) -> SessionSettings:
    return SessionSettings.parse(json.loads(stored))


def _schedule(session: StoredSession) -> Schedule:
    return Schedule(_settings(session.settings), session.population_size, session.first_generation)


def _next_refresh(session: StoredSession, latest_refresh: int | None) -> NextRefresh | None:
    return _due(session.settings, session.population_size, session.first_generation, latest_refresh)


@lru_cache(maxsize=256)
def _due(settings: str, population_size: int, first: int, latest: int | None) -> NextRefresh | None:
    due = Schedule(_settings(settings), population_size, first).next_refresh(latest)
    return NextRefresh(generation=due.generation, parents=due.parents) if due else None


def _info(session: StoredSession) -> SessionInfo:
    return SessionInfo(
        id=session.id,
        name=session.name,
        n_cases=session.n_cases,
        population_size=session.population_size,
        first_generation=session.first_generation,
        keep_refreshes=session.keep_refreshes,
        settings=json.loads(session.settings),
        latest_generation=session.latest_generation,
        next_refresh=_next_refresh(session, session.latest_refresh),
        created_at=datetime.fromtimestamp(session.created_at, UTC),
    )
