"""Sessions in the database: creating, listing, growing, rewinding and deleting them."""

import json
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from typing import Any

from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Row, Table, delete, func, insert, select, update

from roids.sampling.findings import CaseCounts, count_cases
from roids.sampling.plan import Plan
from roids.sampling.rules import check_can_rewind
from roids.sampling.storage import History
from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.idempotency import IdempotencyKey, earlier_reply
from roids_service.store.listing import checked_id, newest_first, owned
from roids_service.store.schema import refreshes, sessions, subsets
from roids_service.store.sessions.matrices import drop_matrices
from roids_service.store.sessions.records import SessionRecords
from roids_service.store.sessions.rows import SESSION, StoredSession, plan_columns, unpacked


class SessionStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._insert_subset = database.insert_if_absent(subsets)

    def create(
        self, session: StoredSession, plan: Plan, key: IdempotencyKey | None
    ) -> StoredSession:
        columns = plan_columns(plan)
        session = replace(session, growth=columns["growth"])
        with self._database.write() as connection:
            if earlier := self._earlier(connection, key, session):
                return earlier
            connection.execute(insert(sessions), asdict(session) | columns)
        return session

    def get(self, id: str) -> StoredSession:
        with self._database.read() as connection:
            return _get(connection, id)

    def page(self, limit: int, cursor: str | None) -> tuple[list[StoredSession], str | None]:
        with self._database.read() as connection:
            rows, next_cursor = newest_first(connection, sessions, limit, cursor, without="strata")
        return [_session_of(row) for row in rows], next_cursor

    def delete(self, id: str) -> None:
        statement = delete(sessions).where(
            sessions.c.id == checked_id("session", id), owned(sessions)
        )
        with self._database.deletion() as connection:
            if not connection.execute(statement).rowcount:
                raise not_found("session", id)

    def records(self, id: str) -> SessionRecords:
        return SessionRecords(self._database, self._insert_subset, id)

    def rewind(self, id: str, generation: int, key: IdempotencyKey | None) -> StoredSession:
        with self._database.write() as connection:
            session = _get(connection, id, lock=True)
            changes = _changes(connection, session, generation)
            if session.plan.rewound(generation).growth != session.plan.growth:
                changes |= plan_columns(session.whole_plan(connection).rewound(generation))
            if earlier := self._earlier(connection, key, _changed(session, changes)):
                return earlier
            lesson = select(refreshes.c.lesson.is_(None)).where(
                refreshes.c.session_id == id, refreshes.c.generation == changes["latest_refresh"]
            )
            check_can_rewind(session.plan, generation, not connection.scalar(lesson))
            return _rewind(connection, session, generation, changes)

    def grow(self, id: str, generation: int | None, n_cases: int, strata: Any) -> StoredSession:
        """Generations from that one on are forgotten, since they were drawn from fewer cases."""
        with self._database.write() as connection:
            session = _get(connection, id, lock=True)
            if generation is None:
                latest = session.latest_generation
                generation = session.first_generation if latest is None else latest + 1
            former = session.whole_plan(connection)
            plan = former.grown(generation, n_cases, strata, session.latest_refresh)
            if plan is former:
                return session
            changes = _changes(connection, session, generation) | plan_columns(plan)
            return _rewind(connection, session, generation, changes)

    def case_counts(self, id: str) -> CaseCounts:
        with self._database.snapshot() as connection:
            history = History(
                _case_lists(connection, subsets, id, subsets.c.refresh_generation, subsets.c.cases),
                _case_lists(
                    connection, refreshes, id, refreshes.c.generation, refreshes.c.excluded
                ),
            )
            return count_cases(history, _get(connection, id).plan.latest_n_cases)

    def _earlier(
        self, connection: Connection, key: IdempotencyKey | None, session: StoredSession
    ) -> StoredSession | None:
        reply = earlier_reply(self._database, connection, key, json.dumps(asdict(session)))
        return StoredSession(**json.loads(reply)) if reply else None


def _get(connection: Connection, id: str, *, lock: bool = False) -> StoredSession:
    query = SESSION.where(sessions.c.id == checked_id("session", id))
    row = connection.execute(query.with_for_update() if lock else query).first()
    if row is None:
        raise not_found("session", id)
    return _session_of(row)


def _session_of(row: Row[*tuple[Any, ...]]) -> StoredSession:
    return StoredSession(*(getattr(row, field.name) for field in fields(StoredSession)))


def _changes(connection: Connection, session: StoredSession, generation: int) -> dict[str, Any]:
    """To the session's row, once this generation and all later ones are forgotten."""
    return {
        "latest_generation": _latest_before(connection, subsets, session.id, generation),
        "latest_refresh": _latest_before(connection, refreshes, session.id, generation),
        "revision": session.revision + 1,
    }


def _changed(session: StoredSession, changes: dict[str, Any]) -> StoredSession:
    return replace(session, **{name: value for name, value in changes.items() if name != "strata"})


def _rewind(
    connection: Connection, session: StoredSession, generation: int, changes: dict[str, Any]
) -> StoredSession:
    id = session.id
    connection.execute(update(sessions).where(sessions.c.id == id).values(changes))
    drop_matrices(connection, id, refreshes.c.generation >= generation)
    for table in (subsets, refreshes):
        connection.execute(
            delete(table).where(table.c.session_id == id, table.c.generation >= generation)
        )
    return _changed(session, changes)


def _latest_before(connection: Connection, table: Table, id: str, generation: int) -> int | None:
    query = select(func.max(table.c.generation))
    query = query.where(table.c.session_id == id, table.c.generation < generation)
    latest: int | None = connection.scalar(query)
    return latest


def _case_lists(
    connection: Connection,
    table: Table,
    id: str,
    key: ColumnElement[Any],
    cases: ColumnElement[Any],
) -> Iterator[tuple[int, NDArray[Any]]]:
    for each, content in connection.execute(select(key, cases).where(table.c.session_id == id)):
        yield each, unpacked(content)
