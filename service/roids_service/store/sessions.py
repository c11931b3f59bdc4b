"""Sessions in the database: their refreshes, and the subsets that they served.

A call reads a `Standing`, computes outside any transaction, and then records what it served.
Recording fails if a refresh or a rewind came in between, and the call starts over.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    Connection,
    Row,
    Table,
    bindparam,
    case,
    delete,
    func,
    insert,
    literal,
    or_,
    select,
    update,
)

from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.idempotency import IdempotencyKey, earlier_reply
from roids_service.store.listing import checked_id, newest_first
from roids_service.store.matrices import Upload, drop_matrices, read_matrix
from roids_service.store.schema import refreshes, sessions, subsets

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class StoredSession:
    id: str
    name: str | None
    n_cases: int
    population_size: int
    first_generation: int
    keep_refreshes: int | None
    settings: str
    created_at: float
    latest_generation: int | None = None
    latest_refresh: int | None = None
    revision: int = 0


@dataclass(frozen=True)
class StoredRefresh:
    generation: int
    digest: str
    n_rows: int
    matrix_id: str | None


@dataclass(frozen=True)
class Standing:
    """A session as seen from one generation: the refresh in force, and when the next one was."""

    session: StoredSession
    refresh: StoredRefresh | None
    following_refresh: int | None


@dataclass(frozen=True)
class NewRefresh:
    generation: int
    digest: str
    matrix: NDArray[np.float64]
    excluded: Indices


@dataclass(frozen=True)
class Tally:
    generations: int
    included: Indices
    excluded: Indices


# Built once: building these statements takes longer than running them.
_SESSION = select(*(sessions.c[field.name] for field in fields(StoredSession)))
_ID = bindparam("session", type_=sessions.c.id.type)
_ASKED = bindparam("asked", type_=BigInteger)
_other = refreshes.alias()
_IN_FORCE = select(func.max(_other.c.generation)).where(
    _other.c.session_id == _ID, _other.c.generation <= _ASKED
)
_FOLLOWING = select(func.min(_other.c.generation)).where(
    _other.c.session_id == _ID, _other.c.generation > _ASKED
)
_STANDING = (
    _SESSION.add_columns(
        refreshes.c.generation,
        refreshes.c.digest,
        refreshes.c.n_rows,
        refreshes.c.matrix_id,
        _FOLLOWING.scalar_subquery(),
    )
    .outerjoin_from(
        sessions,
        refreshes,
        (refreshes.c.session_id == _ID) & (refreshes.c.generation == _IN_FORCE.scalar_subquery()),
    )
    .where(sessions.c.id == _ID)
)
_LAST = bindparam("last", type_=BigInteger)
_latest = sessions.c.latest_generation
_SERVE = (
    update(sessions)
    .where(sessions.c.id == _ID, sessions.c.revision == bindparam("planned_at"))
    .values(latest_generation=case((_latest > _LAST, _latest), else_=_LAST))
)
_SERVE_REFRESHED = _SERVE.where(or_(_latest.is_(None), _latest < _ASKED)).values(
    latest_refresh=_ASKED, revision=sessions.c.revision + 1
)


class SessionStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._insert_subset = database.insert_if_absent(subsets)

    def create(self, session: StoredSession, key: IdempotencyKey | None) -> StoredSession:
        with self._database.write() as connection:
            if earlier := self._earlier(connection, key, session):
                return earlier
            connection.execute(insert(sessions), asdict(session))
        return session

    def get(self, id: str) -> StoredSession:
        with self._database.read() as connection:
            return _get(connection, id)

    def page(self, limit: int, cursor: str | None) -> tuple[list[StoredSession], str | None]:
        with self._database.read() as connection:
            rows, next_cursor = newest_first(connection, sessions, limit, cursor)
        return [_session_of(row) for row in rows], next_cursor

    def delete(self, id: str) -> None:
        statement = delete(sessions).where(sessions.c.id == checked_id("session", id))
        with self._database.write() as connection:
            if not connection.execute(statement).rowcount:
                raise not_found("session", id)

    def standing(self, id: str, generation: int) -> Standing:
        values = {"session": checked_id("session", id), "asked": generation}
        with self._database.read() as connection:
            row = connection.execute(_STANDING, values).first()
        if row is None:
            raise not_found("session", id)
        *session, refreshed_at, digest, n_rows, matrix_id, following = row
        refresh = StoredRefresh(refreshed_at, digest, n_rows, matrix_id) if digest else None
        return Standing(StoredSession(*session), refresh, following)

    def matrix(self, id: str, refresh: StoredRefresh) -> NDArray[np.float64] | None:
        """A refresh's errors, or None if they have been dropped."""
        if refresh.matrix_id is None:
            return None
        with self._database.read() as connection:
            return read_matrix(connection, id, refresh.matrix_id, refresh.n_rows)

    def record(
        self,
        session: StoredSession,
        refresh: StoredRefresh | NewRefresh | None,
        served: Mapping[int, Indices],
    ) -> bool:
        """Count each generation as served, once. False if the session has changed meanwhile."""
        source = {"session_id": session.id, "refresh_generation": refresh and refresh.generation}
        rows = [
            {**source, "generation": generation, "cases": _packed(cases)}
            for generation, cases in served.items()
        ]
        values = {"session": session.id, "planned_at": session.revision, "last": max(served)}
        if isinstance(refresh, NewRefresh):
            return self._record_refreshed(session, refresh, values, rows)
        with self._database.write(flush=False) as connection:
            if not connection.execute(_SERVE, values).rowcount:
                return False
            connection.execute(self._insert_subset, rows)
        return True

    def _record_refreshed(
        self,
        session: StoredSession,
        refresh: NewRefresh,
        values: dict[str, Any],
        rows: list[dict[str, Any]],
    ) -> bool:
        values = {**values, "asked": refresh.generation}
        upload = Upload(session.id, refresh.matrix)
        upload.begin(self._database)
        with self._database.write(flush=False) as connection:
            if not connection.execute(_SERVE_REFRESHED, values).rowcount:
                upload.abandon(connection)
                return False
            upload.complete(connection)
            connection.execute(self._insert_subset, rows)
            _add_refresh(connection, session, refresh, upload.id)
        return True

    def rewind(self, id: str, generation: int, key: IdempotencyKey | None) -> StoredSession:
        with self._database.write() as connection:
            session = _get(connection, id, lock=True)
            changes: dict[str, Any] = {
                "latest_generation": _latest_before(connection, subsets, id, generation),
                "latest_refresh": _latest_before(connection, refreshes, id, generation),
                "revision": session.revision + 1,
            }
            session = replace(session, **changes)
            if earlier := self._earlier(connection, key, session):
                return earlier
            connection.execute(update(sessions).where(sessions.c.id == id).values(changes))
            drop_matrices(connection, id, refreshes.c.generation >= generation)
            for table in (subsets, refreshes):
                connection.execute(
                    delete(table).where(table.c.session_id == id, table.c.generation >= generation)
                )
        return session

    def tally(self, id: str) -> Tally:
        with self._database.snapshot() as connection:
            n_cases = _get(connection, id).n_cases
            included, excluded = np.zeros((2, n_cases), np.int64)
            served_from: dict[int | None, int] = {}
            served = select(subsets.c.refresh_generation, subsets.c.cases)
            for refresh, cases in connection.execute(served.where(subsets.c.session_id == id)):
                included[_unpacked(cases)] += 1
                served_from[refresh] = served_from.get(refresh, 0) + 1
            made = select(refreshes.c.generation, refreshes.c.excluded)
            for refresh, cases in connection.execute(made.where(refreshes.c.session_id == id)):
                excluded[_unpacked(cases)] += served_from[refresh]
        return Tally(sum(served_from.values()), included, excluded)

    def _earlier(
        self, connection: Connection, key: IdempotencyKey | None, session: StoredSession
    ) -> StoredSession | None:
        reply = earlier_reply(self._database, connection, key, json.dumps(asdict(session)))
        return StoredSession(**json.loads(reply)) if reply else None


def _get(connection: Connection, id: str, *, lock: bool = False) -> StoredSession:
    query = _SESSION.where(sessions.c.id == checked_id("session", id))
    row = connection.execute(query.with_for_update() if lock else query).first()
    if row is None:
        raise not_found("session", id)
    return _session_of(row)


def _session_of(row: Row[*tuple[Any, ...]]) -> StoredSession:
    return StoredSession(*(getattr(row, field.name) for field in fields(StoredSession)))


def _latest_before(connection: Connection, table: Table, id: str, generation: int) -> int | None:
    query = select(func.max(table.c.generation))
    query = query.where(table.c.session_id == id, table.c.generation < generation)
    latest: int | None = connection.scalar(query)
    return latest


def _add_refresh(
    connection: Connection, session: StoredSession, refresh: NewRefresh, matrix_id: str
) -> None:
    row = {
        "session_id": session.id,
        "generation": refresh.generation,
        "digest": refresh.digest,
        "n_rows": len(refresh.matrix),
        "matrix_id": matrix_id,
        "excluded": _packed(refresh.excluded),
    }
    connection.execute(insert(refreshes), row)
    if session.keep_refreshes is not None:
        own = select(refreshes.c.generation).where(refreshes.c.session_id == session.id)
        older = own.order_by(refreshes.c.generation.desc()).offset(
            literal(session.keep_refreshes, BigInteger)
        )
        expired = connection.scalar(older.limit(1))
        if expired is not None:
            drop_matrices(connection, session.id, refreshes.c.generation <= expired)


def _packed(indices: Indices) -> bytes:
    return indices.astype("<u4").tobytes()


def _unpacked(content: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(content, "<u4")
