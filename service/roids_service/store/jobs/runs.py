"""Runs in the database, as their owners see and steer them. Workers go through `queue`."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from sqlalchemy import Column, Connection, delete, func, insert, literal, select, update

from roids.errors import ConflictError
from roids_service import limits
from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.datasets import hold_datasets
from roids_service.store.idempotency import IdempotencyKey, earlier_reply
from roids_service.store.listing import checked_id, is_id, new_id, newest_first, own_row, owned
from roids_service.store.schema import run_history, run_states, runs, tables
from roids_service.store.tables import drop_unused, table_of_run
from roids_service.users import SHARED, current_user
from roids_wire.runs import ENDED, HistoryPage, RunInfo, RunPage, Status

Command = Literal["pause", "resume", "cancel"]

# For each command: the statuses that it changes, and to which.
TRANSITIONS: dict[Command, tuple[set[Status], Status]] = {
    "pause": ({"queued", "running"}, "paused"),
    "resume": ({"paused"}, "queued"),
    "cancel": ({"queued", "running", "paused"}, "cancelled"),
}
_WAITING = select(func.count()).where(runs.c.ready_at.is_not(None), owned(runs))
_OWN_TO_A_COPY = ("id", "status", "created_at", "ready_at", "lease", "attempts")


@dataclass(frozen=True)
class Source:
    """Where a run's data is. `new_table` has yet to be stored, under `table_id`."""

    problem: str | None = None
    dataset_id: str | None = None
    table_id: str | None = None
    target: str | None = None
    new_table: bytes | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class NewRun:
    name: str | None
    source: Source
    settings: str
    test_fraction: float | None


class RunStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, run: NewRun, key: IdempotencyKey | None) -> RunInfo:
        with self._database.write() as connection:
            row = new_row(run, self._database.now(connection))
            info = _info(row)
            if reply := earlier_reply(self._database, connection, key, info.model_dump_json()):
                return RunInfo.model_validate_json(reply)
            add_runs(connection, [row], [run.source])
        return info

    def extend(
        self, id: str, longer: Callable[[str, bytes | None], str], key: IdempotencyKey | None
    ) -> RunInfo:
        """Copy an ended run, and queue the copy. `longer` turns its settings into the copy's."""
        with self._database.write() as connection:
            old = own_row(connection, runs, "run", id, lock=True)
            if old["status"] not in ENDED:
                raise ConflictError(
                    "run_not_ended", f"The run is {old['status']}. Extend it once it has ended."
                )
            state = connection.execute(select(run_states).where(run_states.c.run_id == id)).one()
            settings = longer(old["settings"], state.checkpoint)
            fresh = new_row(NewRun(None, Source(), "", None), self._database.now(connection))
            row = {name: old[name] for name in (*fresh, "result")} | {"settings": settings}
            row |= {name: fresh[name] for name in _OWN_TO_A_COPY} | {"origin_id": old["id"]}
            info = _info(row)
            if reply := earlier_reply(self._database, connection, key, info.model_dump_json()):
                return RunInfo.model_validate_json(reply)
            add_runs(connection, [row], [])
            copied = update(run_states).values(model=state.model, checkpoint=state.checkpoint)
            connection.execute(copied.where(run_states.c.run_id == info.id))
            history = select(literal(info.id), run_history.c.last_generation, run_history.c.records)
            history = history.where(run_history.c.run_id == id)
            connection.execute(insert(run_history).from_select(run_history.c.keys(), history))
        return info

    def counts(self) -> dict[Status, int]:
        """Of a named user's own runs. The shared keys, which operate the server, count all."""
        query = select(runs.c.status, func.count()).group_by(runs.c.status)
        if current_user() != SHARED:
            query = query.where(owned(runs))
        with self._database.read() as connection:
            found = dict(connection.execute(query).all())
        return {status: found.get(status, 0) for status in get_args(Status)}

    def get(self, id: str) -> RunInfo:
        with self._database.read() as connection:
            return _info(own_row(connection, runs, "run", id))

    def page(
        self,
        limit: int,
        cursor: str | None,
        *,
        status: Status | None = None,
        name: str | None = None,
        study_id: str | None = None,
        ids: Sequence[str] | None = None,
    ) -> RunPage:
        filters = {"status": status, "name": name, "study_id": study_id}
        conditions = [runs.c[key] == value for key, value in filters.items() if value is not None]
        if ids is not None:
            conditions.append(runs.c.id.in_([id for id in ids if is_id(id)]))
        with self._database.read() as connection:
            rows, next_cursor = newest_first(connection, runs, limit, cursor, *conditions)
        return RunPage(items=[_info(row._asdict()) for row in rows], next_cursor=next_cursor)

    def rename(self, id: str, name: str) -> RunInfo:
        with self._database.write() as connection:
            row = own_row(connection, runs, "run", id, lock=True)
            connection.execute(update(runs).where(runs.c.id == id).values(name=name))
        return _info(row | {"name": name})

    def delete(self, id: str) -> None:
        with self._database.deletion() as connection:
            row = own_row(connection, runs, "run", id, lock=True)
            if row["study_id"] is not None:
                raise ConflictError(
                    "run_in_study",
                    f"The run is part of study {row['study_id']}. Cancel it, or delete the study.",
                )
            connection.execute(delete(runs).where(runs.c.id == id))
            drop_unused(connection, [row["table_id"]])

    def command(self, id: str, command: Command) -> RunInfo:
        """Takes effect at once: a slice that is under way loses its lease, and is not stored."""
        with self._database.write() as connection:
            row = own_row(connection, runs, "run", id, lock=True)
            if row["status"] in ENDED and row["last_command"] != command:
                raise ConflictError(
                    "run_ended",
                    f"The run has ended ({row['status']}), so there is nothing to {command}. "
                    "Start a new run instead.",
                )
            changes: dict[str, Any] = {"last_command": command}
            if row["status"] in TRANSITIONS[command][0]:
                changes |= changes_for(command, self._database.now(connection))
            connection.execute(update(runs).where(runs.c.id == id).values(changes))
            if changes.get("status") == "queued":
                check_room(connection)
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
            own_row(connection, runs, "run", id)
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
        with self._database.read() as connection:
            table = table_of_run(connection, own_row(connection, runs, "run", id)["id"])
        if table is None:
            raise not_found("run", id)
        return table

    def table_size(self, id: str) -> int:
        """In bytes, without reading it. 0 if the run has no stored table."""
        query = select(func.length(tables.c.content)).join_from(runs, tables)
        with self._database.read() as connection:
            own = (runs.c.id == checked_id("run", id), owned(runs))
            return connection.scalar(query.where(*own)) or 0

    def _state(self, id: str, column: Column[Any]) -> Any:
        query = select(column).join(runs).where(runs.c.id == checked_id("run", id), owned(runs))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise not_found("run", id)
        return row[0]


def changes_for(command: Command, now: float) -> dict[str, Any]:
    _, status = TRANSITIONS[command]
    return {
        "status": status,
        "attempts": 0,
        "ready_at": now if status == "queued" else None,
        "finished_at": now if status in ENDED else None,
    }


def check_room(connection: Connection, n_more: int = 0) -> None:
    """Raises QueueFullError. On PostgreSQL, calls that overlap can each take the last place."""
    waiting = connection.execute(_WAITING).scalar_one()
    limits.QUEUED_RUNS.check(waiting + n_more, "With this request, the number of queued runs")


def add_runs(connection: Connection, rows: list[dict[str, Any]], sources: Sequence[Source]) -> None:
    check_room(connection, len(rows))
    hold_datasets(connection, {source.dataset_id for source in sources if source.dataset_id})
    for source in set(sources):
        if source.new_table is not None:
            connection.execute(insert(tables), {"id": source.table_id, "content": source.new_table})
    connection.execute(insert(runs), rows)
    connection.execute(insert(run_states), [{"run_id": row["id"]} for row in rows])


def new_row(run: NewRun, now: float) -> dict[str, Any]:
    return {
        "id": new_id(),
        "name": run.name,
        "problem": run.source.problem,
        "dataset_id": run.source.dataset_id,
        "target": run.source.target,
        "table_id": run.source.table_id,
        "status": "queued",
        "generation": 0,
        "settings": run.settings,
        "test_fraction": run.test_fraction,
        "created_at": now,
        "ready_at": now,
        "lease": 0,
        "attempts": 0,
    }


def _info(row: Mapping[str, Any]) -> RunInfo:
    return RunInfo.model_validate(
        {name: row.get(name) for name in RunInfo.model_fields}
        | {name: json.loads(row.get(name) or "null") for name in ("result", "error")}
        | {"settings": json.loads(row["settings"]) | {"test_fraction": row["test_fraction"]}}
    )
