"""One session's refreshes and subsets in the database, as the library's session core needs them."""

import json
from typing import Any

from sqlalchemy import (
    BigInteger,
    Connection,
    Insert,
    bindparam,
    case,
    func,
    insert,
    literal,
    or_,
    select,
    update,
)

from roids.sampling.methods.base import Lesson
from roids.sampling.order import Indices
from roids.sampling.storage import NewRefresh, Refresh, Standing, Subsets, Told
from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.listing import checked_id
from roids_service.store.schema import refreshes, sessions
from roids_service.store.sessions.matrices import Upload, drop_matrices, read_matrix
from roids_service.store.sessions.rows import (
    SESSION,
    StoredSession,
    packed,
    packed_lesson,
    unpacked_lesson,
)

# Built once: building these statements takes longer than running them.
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
    SESSION.add_columns(
        refreshes.c.generation,
        refreshes.c.digest,
        refreshes.c.matrix_id.is_not(None) | refreshes.c.lesson.is_not(None),
        refreshes.c.base,
        refreshes.c.told,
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
_SERVE_TOLD = _SERVE.where(or_(_latest.is_(None), _latest <= _ASKED)).values(
    latest_refresh=_ASKED, revision=sessions.c.revision + 1
)
_ADD = insert(refreshes)
_REPLACE = update(refreshes).where(refreshes.c.session_id == _ID, refreshes.c.generation == _ASKED)


class SessionRecords:
    """The storage of one call. It computes outside any transaction, so it may be overtaken."""

    _session: StoredSession  # As of the latest `standing`.

    def __init__(self, database: Database, insert_subset: Insert, id: str) -> None:
        self._database = database
        self._insert_subset = insert_subset
        self._id = checked_id("session", id)

    def standing(self, generation: int) -> Standing:
        with self._database.read() as connection:
            row = connection.execute(_STANDING, {"session": self._id, "asked": generation}).first()
            if row is None:
                raise not_found("session", self._id)
            *session, refreshed_at, digest, is_kept, base, told, following = row
            self._session = StoredSession(*session)
            plan = self._session.whole_plan(connection)
        refresh = None
        if digest:
            refresh = Refresh(refreshed_at, digest, bool(is_kept), base, told and _told_of(told))
        return Standing(plan, self._session.latest_generation, refresh, following)

    def lessons(self, refresh: Refresh) -> list[Lesson] | None:
        if refresh.told:
            return self._told_lessons(refresh)
        query = select(refreshes.c.matrix_id, refreshes.c.n_rows).where(
            refreshes.c.session_id == self._id,
            refreshes.c.generation == refresh.generation,
            refreshes.c.digest == refresh.digest,
        )
        with self._database.read() as connection:
            row = connection.execute(query).first()
            matrix = read_matrix(connection, self._id, *row) if row else None
        return None if matrix is None else [{"errors": matrix}]

    def record(self, source: Refresh | NewRefresh | None, subsets: Subsets) -> bool:
        rows = self._rows(source.refresh if isinstance(source, NewRefresh) else source, subsets)
        values = {"session": self._id, "planned_at": self._session.revision, "last": max(subsets)}
        if isinstance(source, NewRefresh):
            return self._record_refreshed(source, values, rows)
        with self._database.write(flush=False) as connection:
            if not connection.execute(_SERVE, values).rowcount:
                return False
            connection.execute(self._insert_subset, rows)
        return True

    def record_told(self, new: NewRefresh, source: Refresh | None, subset: Indices | None) -> bool:
        refresh, generation = new.refresh, new.refresh.generation
        place = {"session": self._id, "asked": generation}
        row = {
            "digest": refresh.digest,
            "n_rows": 0,
            "excluded": packed(new.excluded),
            "told": json.dumps(refresh.told),
            "base": refresh.base,
            "lesson": packed_lesson(new.lesson),
        }
        values = {**place, "planned_at": self._session.revision, "last": generation}
        with self._database.write(flush=False) as connection:
            if not connection.execute(_SERVE_TOLD, values).rowcount:
                return False
            if subset is None:
                connection.execute(_REPLACE, row | place)
            else:
                connection.execute(self._insert_subset, self._rows(source, {generation: subset}))
                connection.execute(_ADD, {**row, "session_id": self._id, "generation": generation})
            if refresh.base == generation and (keep := self._session.keep_refreshes):
                _drop_lessons(connection, self._id, keep + 1)
        return True

    def told(self) -> list[tuple[int, Told]]:
        query = select(refreshes.c.generation, refreshes.c.told).order_by(refreshes.c.generation)
        with self._database.read() as connection:
            rows = connection.execute(query.where(refreshes.c.session_id == self._id))
            return [(generation, _told_of(told)) for generation, told in rows]

    def _told_lessons(self, refresh: Refresh) -> list[Lesson] | None:
        query = select(refreshes.c.digest, refreshes.c.lesson).where(
            refreshes.c.session_id == self._id,
            refreshes.c.generation.between(refresh.start, refresh.generation),
        )
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(refreshes.c.generation)).all()
        if not rows or rows[-1].digest != refresh.digest or rows[0].lesson is None:
            return None
        return [unpacked_lesson(row.lesson) for row in rows]

    def _rows(self, source: Refresh | None, subsets: Subsets) -> list[dict[str, Any]]:
        owner = {"session_id": self._id, "refresh_generation": source and source.start}
        return [
            {**owner, "generation": generation, "cases": packed(cases)}
            for generation, cases in subsets.items()
        ]

    def _record_refreshed(
        self, new: NewRefresh, values: dict[str, Any], rows: list[dict[str, Any]]
    ) -> bool:
        values = {**values, "asked": new.refresh.generation}
        upload = Upload(self._id, new.lesson["errors"])
        upload.begin(self._database)
        with self._database.write(flush=False) as connection:
            if not connection.execute(_SERVE_REFRESHED, values).rowcount:
                upload.abandon(connection)
                return False
            upload.complete(connection)
            connection.execute(self._insert_subset, rows)
            _add_refresh(connection, self._session, new, upload.id)
        return True


def _told_of(text: str) -> Told:
    return Told(*json.loads(text))


def _drop_lessons(connection: Connection, session_id: str, n_snapshots: int) -> None:
    """All before the latest `n_snapshots` snapshots."""
    kept = (refreshes.c.session_id == session_id) & refreshes.c.lesson.is_not(None)
    snapshots = select(refreshes.c.generation).where(
        kept, refreshes.c.base == refreshes.c.generation
    )
    latest = snapshots.order_by(refreshes.c.generation.desc())
    oldest = connection.scalar(latest.offset(literal(n_snapshots - 1, BigInteger)).limit(1))
    if oldest is not None:
        expired = update(refreshes).where(kept, refreshes.c.generation < oldest)
        connection.execute(expired.values(lesson=None))


def _add_refresh(
    connection: Connection, session: StoredSession, new: NewRefresh, matrix_id: str
) -> None:
    row = {
        "session_id": session.id,
        "generation": new.refresh.generation,
        "digest": new.refresh.digest,
        "n_rows": len(new.lesson["errors"]),
        "matrix_id": matrix_id,
        "excluded": packed(new.excluded),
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
