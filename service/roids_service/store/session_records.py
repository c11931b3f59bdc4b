"""One session's refreshes and subsets in the database, as the library's session core needs them."""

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
from roids.sampling.storage import NewRefresh, Refresh, Standing, Subsets
from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.listing import checked_id
from roids_service.store.matrices import Upload, drop_matrices, read_matrix
from roids_service.store.schema import refreshes, sessions
from roids_service.store.session_rows import SESSION, StoredSession, packed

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
        *session, refreshed_at, digest, matrix_id, following = row
        self._session = StoredSession(*session)
        refresh = Refresh(refreshed_at, digest, matrix_id is not None) if digest else None
        return Standing(self._session.plan, self._session.latest_generation, refresh, following)

    def lesson(self, refresh: Refresh) -> Lesson | None:
        query = select(refreshes.c.matrix_id, refreshes.c.n_rows).where(
            refreshes.c.session_id == self._id,
            refreshes.c.generation == refresh.generation,
            refreshes.c.digest == refresh.digest,
        )
        with self._database.read() as connection:
            row = connection.execute(query).first()
            matrix = read_matrix(connection, self._id, *row) if row else None
        return None if matrix is None else {"errors": matrix}

    def record(self, source: Refresh | NewRefresh | None, subsets: Subsets) -> bool:
        refresh = source.refresh if isinstance(source, NewRefresh) else source
        owner = {"session_id": self._id, "refresh_generation": refresh and refresh.generation}
        rows = [
            {**owner, "generation": generation, "cases": packed(cases)}
            for generation, cases in subsets.items()
        ]
        values = {"session": self._id, "planned_at": self._session.revision, "last": max(subsets)}
        if isinstance(source, NewRefresh):
            return self._record_refreshed(source, values, rows)
        with self._database.write(flush=False) as connection:
            if not connection.execute(_SERVE, values).rowcount:
                return False
            connection.execute(self._insert_subset, rows)
        return True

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
