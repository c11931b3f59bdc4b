"""Runs in the database, as their owners see and steer them. Workers go through `queue`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import Column, Connection, delete, func, insert, select, update

from roids.errors import ConflictError
from roids_client.models.runs import ENDED, HistoryPage, RunInfo, RunPage, Status
from roids_service import limits
from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.idempotency import IdempotencyKey, earlier_reply
from roids_service.store.listing import checked_id, is_id, new_id, newest_first
from roids_service.store.schema import run_history, run_states, run_tables, runs

Command = Literal["pause", "resume", "cancel"]

# For each command: the statuses that it changes, and to which.
_TRANSITIONS: dict[Command, tuple[set[Status], Status]] = {
    "pause": ({"queued", "running"}, "paused"),
    "resume": ({"paused"}, "queued"),
    "cancel": ({"queued", "running", "paused"}, "cancelled"),
}
_WAITING = select(func.count()).where(runs.c.ready_at.is_not(None))


@dataclass(frozen=True)
class NewRun:
    name: str | None
    problem: str | None
    settings: str
    test_fraction: float | None
    table: bytes


class RunStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, run: NewRun, key: IdempotencyKey | None) -> RunInfo:
        with self._database.write() as connection:
            row = _new_row(run, self._database.now(connection))
            info = _info(row)
            if reply := earlier_reply(self._database, connection, key, info.model_dump_json()):
                return RunInfo.model_validate_json(reply)
            check_room(connection, 1)
            connection.execute(insert(runs), row)
            connection.execute(insert(run_tables), {"run_id": info.id, "content": run.table})
            connection.execute(insert(run_states), {"run_id": info.id})
        return info

    def counts(self) -> dict[Status, int]:
        query = select(runs.c.status, func.count()).group_by(runs.c.status)
        with self._database.read() as connection:
            found = dict(connection.execute(query).all())
        return {status: found.get(status, 0) for status in get_args(Status)}

    def get(self, id: str) -> RunInfo:
        with self._database.read() as connection:
            return _info(_row(connection, id))

    def page(
        self,
        limit: int,
        cursor: str | None,
        *,
        status: Status | None = None,
        name: str | None = None,
        ids: Sequence[str] | None = None,
    ) -> RunPage:
        conditions = []
        if status is not None:
            conditions.append(runs.c.status == status)
        if name is not None:
            conditions.append(runs.c.name == name)
        if ids is not None:
            conditions.append(runs.c.id.in_([id for id in ids if is_id(id)]))
        with self._database.read() as connection:
            rows, next_cursor = newest_first(connection, runs, limit, cursor, *conditions)
        return RunPage(items=[_info(row._asdict()) for row in rows], next_cursor=next_cursor)

    def delete(self, id: str) -> None:
        statement = delete(runs).where(runs.c.id == checked_id("run", id))
        with self._database.write() as connection:
            if not connection.execute(statement).rowcount:
                raise not_found("run", id)

    def command(self, id: str, command: Command) -> RunInfo:
        """Takes effect at once: a slice that is under way loses its lease, and is not stored."""
        changed_statuses, status = _TRANSITIONS[command]
        with self._database.write() as connection:
            row = _row(connection, id, lock=True)
            if row["status"] in ENDED and row["last_command"] != command:
                raise ConflictError(
                    "run_ended",
                    f"The run has ended ({row['status']}), so there is nothing to {command}. "
                    "Start a new run instead.",
                )
            changes: dict[str, Any] = {"last_command": command}
            if row["status"] in changed_statuses:
                now = self._database.now(connection)
                changes |= {
                    "status": status,
                    "attempts": 0,
                    "ready_at": now if status == "queued" else None,
                    "finished_at": now if status in ENDED else None,
                }
            connection.execute(update(runs).where(runs.c.id == id).values(changes))
        return _info(row | changes)

    def history(self, id: str, limit: int, cursor: str | None) -> HistoryPage:
        first = int(cursor or 0)
        own, last = run_history.c.run_id == id, run_history.c.last_generation
        # The slice that holds the first record of the next page is the last one needed.
        end = select(func.min(last)).where(own, last >= first + limit).correlate(None)
        query = select(run_history.c.records).where(
            own, last.between(first, func.coalesce(end.scalar_subquery(), first + limit))
        )
        with self._database.read() as connection:
            _row(connection, id)
            slices = connection.scalars(query.order_by(last)).all()
        records = [
            each for text in slices for each in json.loads(text) if each["generation"] >= first
        ]
        next_cursor = str(records[limit]["generation"]) if len(records) > limit else None
        return HistoryPage.model_validate({"items": records[:limit], "next_cursor": next_cursor})

    def model(self, id: str) -> str | None:
        model: str | None = self._state(id, run_states.c.model)
        return model

    def checkpoint(self, id: str) -> bytes | None:
        checkpoint: bytes | None = self._state(id, run_states.c.checkpoint)
        return checkpoint

    def table(self, id: str) -> bytes:
        table: bytes = self._state(id, run_tables.c.content)
        return table

    def _state(self, id: str, column: Column[Any]) -> Any:
        query = select(column).where(column.table.c.run_id == checked_id("run", id))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise not_found("run", id)
        return row[0]


def check_room(connection: Connection, new_runs: int) -> None:
    """Raises QueueFullError. On PostgreSQL, calls that overlap can each take the last place."""
    waiting = connection.execute(_WAITING).scalar_one()
    limits.QUEUED_RUNS.check(waiting + new_runs, "With this request, the number of queued runs")


def _new_row(run: NewRun, now: float) -> dict[str, Any]:
    return {
        "id": new_id(),
        "name": run.name,
        "problem": run.problem,
        "status": "queued",
        "generation": 0,
        "settings": run.settings,
        "test_fraction": run.test_fraction,
        "created_at": now,
        "ready_at": now,
        "lease": 0,
        "attempts": 0,
    }


def _row(connection: Connection, id: str, *, lock: bool = False) -> dict[str, Any]:
    query = select(runs).where(runs.c.id == checked_id("run", id))
    row = connection.execute(query.with_for_update() if lock else query).first()
    if row is None:
        raise not_found("run", id)
    return row._asdict()


def _info(row: Mapping[str, Any]) -> RunInfo:
    return RunInfo.model_validate(
        {name: row.get(name) for name in RunInfo.model_fields}
        | {name: json.loads(row.get(name) or "null") for name in ("result", "error")}
        | {"settings": json.loads(row["settings"]) | {"test_fraction": row["test_fraction"]}}
    )
