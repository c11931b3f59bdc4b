"""Sessions in the database: creating, listing and deleting them."""

import json
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from typing import Any

from numpy.typing import NDArray
from sqlalchemy import Connection, Row, delete, insert, select

from roids.sampling.records.findings import CaseCounts, count_cases
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import History
from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.idempotency import IdempotencyKey, earlier_reply
from roids_service.store.listing import checked_id, newest_first, owned
from roids_service.store.schema import sessions, subsets, updates
from roids_service.store.sessions.records import SessionRecords
from roids_service.store.sessions.rows import SESSION, StoredSession, plan_columns, unpacked

_EXCLUSIONS = select(updates.c.number, updates.c.excluded)


class SessionStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self, session: StoredSession, plan: Plan, key: IdempotencyKey | None
    ) -> StoredSession:
        columns = plan_columns(plan)
        session = replace(session, growth=columns["growth"])
        with self._database.write() as connection:
            if earlier := earlier_reply(
                self._database, connection, key, json.dumps(asdict(session))
            ):
                return StoredSession(**json.loads(earlier))
            connection.execute(insert(sessions), asdict(session) | columns)
        return session

    def get(self, id: str) -> StoredSession:
        with self._database.read() as connection:
            return _get(connection, id)

    def page(self, limit: int, cursor: str | None) -> tuple[list[StoredSession], str | None]:
        with self._database.read() as connection:
            rows, next_cursor = newest_first(
                connection, sessions, limit, cursor, without=("strata", "costs")
            )
        return [_session_of(row) for row in rows], next_cursor

    def delete(self, id: str) -> None:
        statement = delete(sessions).where(
            sessions.c.id == checked_id("session", id), owned(sessions)
        )
        with self._database.deletion() as connection:
            if not connection.execute(statement).rowcount:
                raise not_found("session", id)

    def records(self, id: str, key: IdempotencyKey | None = None) -> SessionRecords:
        return SessionRecords(self._database, id, key)

    def case_counts(self, id: str, up_to: int | None = None) -> CaseCounts:
        """Of all subsets that were served, or of those up to a generation."""
        with self._database.snapshot() as connection:
            plan = _get(connection, id).whole_plan(connection)
            served = select(subsets.c.base, subsets.c.cases).where(~subsets.c.is_offer)
            served = served if up_to is None else served.where(subsets.c.generation <= up_to)
            history = History(
                _case_lists(connection, served.where(subsets.c.session_id == id)),
                _case_lists(connection, _EXCLUSIONS.where(updates.c.session_id == id)),
            )
            return count_cases(history, plan.latest_n_cases, plan.costs)


def _get(connection: Connection, id: str) -> StoredSession:
    query = SESSION.where(sessions.c.id == checked_id("session", id))
    row = connection.execute(query).first()
    if row is None:
        raise not_found("session", id)
    return _session_of(row)


def _session_of(row: Row[*tuple[Any, ...]]) -> StoredSession:
    return StoredSession(*(getattr(row, field.name) for field in fields(StoredSession)))


def _case_lists(connection: Connection, query: Any) -> Iterator[tuple[int, NDArray[Any]]]:
    for key, content in connection.execute(query):
        yield key, unpacked(content)
