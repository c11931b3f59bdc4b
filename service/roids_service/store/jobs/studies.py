"""Studies in the database. A study is its design and its runs: their states make up its own."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, get_args

from sqlalchemy import Connection, delete, func, insert, select, update

from roids.errors import ConflictError
from roids_service.store.database import Database
from roids_service.store.idempotency import IdempotencyKey, earlier_reply
from roids_service.store.jobs.runs import (
    TRANSITIONS,
    Command,
    NewRun,
    add_runs,
    changes_for,
    check_room,
    new_row,
)
from roids_service.store.listing import new_id, newest_first, own_row
from roids_service.store.schema import runs, studies
from roids_service.store.tables import drop_unused
from roids_wire.runs import ENDED, Status
from roids_wire.studies import StudyInfo, StudyPage

# Between the turns of a study's runs, which all join the queue at once.
_TURN_SECONDS = 1e-6
_UNFINISHED = ("queued", "running", "paused", "cancelled")


@dataclass(frozen=True)
class Design:
    problems: list[str]
    methods: list[str]
    repetitions: int
    seed: int | str

    def places(self) -> Iterator[tuple[int, str, str]]:
        """Each run's repetition, problem and method, in an order that keeps early results even."""
        for repetition in range(self.repetitions):
            for problem in self.problems:
                for method in self.methods:
                    yield repetition, problem, method


@dataclass(frozen=True)
class EndedRun:
    id: str
    place: int  # In `Design.places`.
    status: str
    result: str | None
    generation: int


class StudyStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self,
        name: str | None,
        design: Design,
        planned: Sequence[NewRun],
        key: IdempotencyKey | None,
    ) -> StudyInfo:
        """`planned` is in the order of `Design.places`."""
        with self._database.write() as connection:
            now = self._database.now(connection)
            row = {
                "id": new_id(),
                "name": name,
                "design": json.dumps(asdict(design)),
                "created_at": now,
            }
            info = _info(row, {"queued": len(planned)})
            if reply := earlier_reply(self._database, connection, key, info.model_dump_json()):
                return StudyInfo.model_validate_json(reply)
            connection.execute(insert(studies), row)
            first_turn = now - len(planned) * _TURN_SECONDS
            rows = [
                new_row(run, now)
                | {
                    "study_id": info.id,
                    "place": place,
                    "ready_at": first_turn + place * _TURN_SECONDS,
                }
                for place, run in enumerate(planned)
            ]
            add_runs(connection, rows, [run.source for run in planned])
        return info

    def get(self, id: str) -> StudyInfo:
        with self._database.snapshot() as connection:
            return _current(connection, own_row(connection, studies, "study", id))

    def page(self, limit: int, cursor: str | None, name: str | None) -> StudyPage:
        conditions = [] if name is None else [studies.c.name == name]
        with self._database.snapshot() as connection:
            rows, next_cursor = newest_first(connection, studies, limit, cursor, *conditions)
            items = [_current(connection, row._asdict()) for row in rows]
        return StudyPage(items=items, next_cursor=next_cursor)

    def ended_runs(self, id: str) -> list[EndedRun]:
        """Those that succeeded or failed, by place. A cancelled run would not be a fair trial."""
        query = select(*runs.c["id", "place", "status", "result", "generation"])
        query = query.where(runs.c.study_id == id, runs.c.status.in_(("succeeded", "failed")))
        with self._database.read() as connection:
            return [EndedRun(*row) for row in connection.execute(query.order_by(runs.c.place))]

    def first_settings(self, id: str, n_runs: int) -> list[str]:
        """The settings of the study's first runs, by place."""
        query = select(runs.c.settings).where(runs.c.study_id == id, runs.c.place < n_runs)
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(runs.c.place)))

    def command(self, id: str, command: Command) -> StudyInfo:
        with self._database.write() as connection:
            row = own_row(connection, studies, "study", id, lock=True)
            status = _current(connection, row).status
            if status in ENDED and row["last_command"] != command:
                raise ConflictError(
                    "study_ended",
                    f"The study has ended ({status}), so there is nothing to {command}. "
                    "Start a new study instead.",
                )
            affected = (runs.c.study_id == id) & runs.c.status.in_(TRANSITIONS[command][0])
            _lock_runs(connection, affected)
            now = self._database.now(connection)
            changes = changes_for(command, now)
            if changes["ready_at"] is not None:
                changes["ready_at"] = now + (runs.c.place - 1e5) * _TURN_SECONDS
            n_changed = connection.execute(update(runs).where(affected).values(changes)).rowcount
            if command == "resume" and n_changed:
                check_room(connection)
            connection.execute(
                update(studies).where(studies.c.id == id).values(last_command=command)
            )
            return _current(connection, row | {"last_command": command})

    def delete(self, id: str) -> None:
        with self._database.deletion() as connection:
            own_row(connection, studies, "study", id, lock=True)
            own = runs.c.study_id == id
            _lock_runs(connection, own)
            used = connection.scalars(select(runs.c.table_id).where(own).distinct()).all()
            connection.execute(delete(studies).where(studies.c.id == id))
            drop_unused(connection, used)


def _lock_runs(connection: Connection, condition: Any) -> None:
    """In the order of their ids, as the queue asks of whoever waits for several."""
    connection.execute(select(runs.c.id).where(condition).order_by(runs.c.id).with_for_update())


def _current(connection: Connection, row: Mapping[str, Any]) -> StudyInfo:
    query = select(runs.c.status, func.count()).where(runs.c.study_id == row["id"])
    found = dict(connection.execute(query.group_by(runs.c.status)).all())
    begun = select(runs.c.generation, runs.c.settings).where(
        runs.c.study_id == row["id"], runs.c.status.in_(_UNFINISHED), runs.c.generation > 0
    )
    under_way = sum(
        generation / json.loads(settings)["gp"]["generations"]
        for generation, settings in connection.execute(begun)
    )
    return _info(row, found, under_way)


def _info(row: Mapping[str, Any], found: Mapping[str, int], under_way: float = 0) -> StudyInfo:
    done = found.get("succeeded", 0) + found.get("failed", 0) + under_way
    return StudyInfo(
        id=row["id"],
        name=row["name"],
        status=_status(found, row.get("last_command")),
        n_runs=sum(found.values()),
        runs={status: found.get(status, 0) for status in get_args(Status)},
        progress=done / sum(found.values()),
        created_at=row["created_at"],
        **json.loads(row["design"]),
    )


def _status(found: Mapping[str, int], last_command: str | None) -> Status:
    if "running" in found or "queued" in found:
        return "queued" if len(found) == 1 and "queued" in found else "running"
    if "paused" in found:
        return "paused"
    if last_command == "cancel":
        return "cancelled"
    return "succeeded" if "succeeded" in found else "failed" if "failed" in found else "cancelled"
