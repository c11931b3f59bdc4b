"""The runs table as a queue of leases.

Users take turns, however many runs each has.
A slot claims the user's run that has waited longest, computes one slice, and hands it back, which
then goes to the end of the queue. A lease that is not renewed ends, and another slot takes over.
Every second claim looks outside studies first, so that no run waits for a study's thousands.
A study spends each of its turns on its earliest waiting run, so that its runs end one by one.

All times are the database's. A transaction that waits for several runs' locks takes them in the
order of their ids, and any other skips locked runs, so servers can't deadlock.
"""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, and_, bindparam, insert, select, update

from roids_service.store.database import Database
from roids_service.store.jobs.slices import Failure, SliceResult, Task
from roids_service.store.schema import run_history, run_states, runs
from roids_service.store.tables import table_of_run

LEASE_SECONDS = 8.0
MOST_ATTEMPTS = 5

_WORKER_LOST = Failure(
    "worker_lost",
    f"The run's worker died {MOST_ATTEMPTS} times in a row at the same generation, most likely "
    "for lack of memory. Try a smaller population, smaller trees or fewer rows.",
)

# Built once: a slot is idle while these run, and building them takes longer than running them.
_RUN = bindparam("run", type_=runs.c.id.type)
_IS_READY = runs.c.ready_at <= bindparam("now")
_IS_WANTED = _IS_READY & (runs.c.is_slow <= bindparam("slow_too"))
_ONE_READY = (
    select(
        *runs.c["id", "lease", "attempts", "settings", "test_fraction", "started_at"],
        *runs.c["position", "study_id", "ready_at", "is_slow"],
    )
    .where(_IS_WANTED)
    .limit(1)
    .with_for_update(skip_locked=True)
)
_FIRST_USER = select(runs.c.owner).where(_IS_WANTED).order_by(runs.c.owner).limit(1)
_NEXT_USER = _FIRST_USER.where(runs.c.owner > bindparam("user"))
_LONGEST_WAITING = _ONE_READY.where(runs.c.owner == bindparam("user")).order_by(runs.c.ready_at)
_EARLIEST_OF_STUDY = _ONE_READY.order_by(runs.c.position).where(
    runs.c.study_id == bindparam("study"), runs.c.status == "queued"
)
_LONGEST_WAITING_ALONE = _LONGEST_WAITING.where(runs.c.study_id.is_(None))
_ORPHANS = select(runs.c.id).where(runs.c.status == "running").with_for_update(skip_locked=True)
_CHANGE = update(runs).where(runs.c.id == _RUN)
_CHANGE_LEASED = _CHANGE.where(runs.c.lease == bindparam("token"), runs.c.status == "running")
_CHECKPOINT = select(run_states.c.checkpoint).where(run_states.c.run_id == _RUN)
_SAVE_STATE = update(run_states).where(run_states.c.run_id == _RUN)

_Run = Row[*tuple[Any, ...]]

_log = logging.getLogger(__name__)


@dataclass(frozen=True, order=True)
class Lease:
    run_id: str
    token: int


@dataclass(frozen=True)
class Claim:
    lease: Lease
    task: Task
    is_slow: bool = False


class RunQueue:
    def __init__(self, database: Database, lease_seconds: float = LEASE_SECONDS) -> None:
        self._database = database
        # The variable is no setting: it lets the tests wait less for a killed server's runs.
        self.lease_seconds = float(os.environ.get("_ROIDS_LEASE_SECONDS", lease_seconds))
        self._turns: Counter[str] = Counter()
        self._latest_user = ""

    def claim(self, *, slow_too: bool = True) -> Claim | None:
        with self._write() as (connection, now):
            return self._claim(connection, now, slow_too)

    def has_quick_run(self) -> bool:
        """Whether a run is waiting that is not known to be slow."""
        with self._database.read() as connection:
            values = {"now": self._database.now(connection), "slow_too": False}
            return connection.scalar(_FIRST_USER, values) is not None

    def mark(self, lease: Lease, *, is_slow: bool) -> None:
        """Mark the run, and its repetitions if it is in a study."""
        with self._write() as (connection, _):
            run = connection.execute(select(runs).where(runs.c.id == lease.run_id)).first()
            if run is None:
                return
            alike = runs.c.id == run.id
            if run.study_id is not None:
                cell = ("study_id", "name", "problem", "table_id")
                alike = and_(*(runs.c[name] == getattr(run, name) for name in cell))
            free = select(runs.c.id).where(alike, runs.c.is_slow != is_slow)
            free = free.with_for_update(skip_locked=True)
            connection.execute(update(runs).where(runs.c.id.in_(free)).values(is_slow=is_slow))

    def table(self, run_id: str) -> bytes | None:
        """The run's data, or None if the run has been deleted."""
        with self._database.read() as connection:
            return table_of_run(connection, run_id)

    def renew(self, leases: Iterable[Lease]) -> set[Lease]:
        """Extend the leases, and return those that are lost."""
        with self._write() as (connection, now):
            renewal = {"ready_at": now + self.lease_seconds}
            return {lease for lease in sorted(leases) if not _change(connection, lease, renewal)}

    def requeue_orphans(self) -> None:
        """Show runs whose lease has ended as queued, even while no slot is free to take them."""
        with self._write() as (connection, now):
            for id in connection.scalars(_ORPHANS.where(_IS_READY), {"now": now}).all():
                connection.execute(_CHANGE, {"run": id, "status": "queued"})
                _log_once_stored(connection, logging.WARNING, "lease expired", {"run": id})

    def settle(
        self, lease: Lease, outcome: SliceResult | Failure, *, claim_next: bool = False
    ) -> Claim | None:
        """Store what came of a slice, unless its lease is lost.

        Claiming the next slice in the same transaction saves one, and keeps a run that has no
        rivals from showing as queued between its slices.
        """
        with self._write() as (connection, now):
            if isinstance(outcome, SliceResult):
                if _store(connection, lease, outcome, now) and outcome.finished:
                    fields = {"run": lease.run_id, "generation": outcome.generation}
                    _log_once_stored(connection, logging.INFO, "run succeeded", fields)
            elif _change(connection, lease, _failed(outcome, now)):
                _log_failure(connection, lease.run_id, outcome)
            return self._claim(connection, now, True) if claim_next else None

    def release(self, lease: Lease, *, worker_lost: bool) -> None:
        """Hand a run back with nothing to store. Only a lost worker counts against it."""
        statement = _CHANGE_LEASED.values(attempts=runs.c.attempts - (0 if worker_lost else 1))
        with self._write() as (connection, now):
            changes = {"status": "queued", "ready_at": now}
            connection.execute(statement, {"run": lease.run_id, "token": lease.token, **changes})

    @contextmanager
    def _write(self) -> Iterator[tuple[Connection, float]]:
        # A slice that a power cut undoes is computed again, to the same end.
        with self._database.write(flush=False) as connection:
            events: list[tuple[int, str, dict[str, Any]]] = []
            connection.info["events"] = events
            yield connection, self._database.now(connection)
        for level, event, fields in events:
            _log.log(level, event, extra=fields)

    def _claim(self, connection: Connection, now: float, slow_too: bool) -> Claim | None:
        wanted = {"now": now, "slow_too": slow_too}
        while run := self._next_run(connection, wanted):
            run = _earliest_of_its_study(connection, run, wanted)
            if run.attempts >= MOST_ATTEMPTS:
                connection.execute(_CHANGE, {"run": run.id, **_failed(_WORKER_LOST, now)})
                _log_failure(connection, run.id, _WORKER_LOST)
                continue
            lease = Lease(run.id, run.lease + 1)
            changes = {
                "status": "running",
                "lease": lease.token,
                "attempts": run.attempts + 1,
                "ready_at": now + self.lease_seconds,
                "started_at": run.started_at or now,
            }
            connection.execute(_CHANGE, {"run": run.id, **changes})
            checkpoint = connection.scalar(_CHECKPOINT, {"run": run.id})
            return Claim(
                lease, Task(run.id, run.settings, run.test_fraction, checkpoint), run.is_slow
            )
        return None

    def _next_run(self, connection: Connection, wanted: dict[str, Any]) -> _Run | None:
        """Of the next user in the alphabet who has one that no other slot is about to take."""
        tried = set()
        while True:
            values = {**wanted, "user": self._latest_user}
            user = connection.scalar(_NEXT_USER, values) or connection.scalar(_FIRST_USER, values)
            if user is None or user in tried:
                return None
            tried.add(user)
            values["user"] = self._latest_user = user
            queries = (_LONGEST_WAITING_ALONE, _LONGEST_WAITING)
            for query in queries if self._turns[user] % 2 else queries[1:]:
                if run := connection.execute(query, values).first():
                    self._turns[user] += 1
                    return run


def _earliest_of_its_study(connection: Connection, run: _Run, wanted: dict[str, Any]) -> _Run:
    """The two swap their turns, so that the study gets no more of them than before."""
    if run.study_id is None:
        return run
    earliest = connection.execute(_EARLIEST_OF_STUDY, {"study": run.study_id, **wanted}).first()
    if earliest is None or earliest.position >= run.position:
        return run
    connection.execute(_CHANGE, {"run": run.id, "ready_at": earliest.ready_at})
    return earliest


def _change(connection: Connection, lease: Lease, changes: dict[str, Any]) -> bool:
    """False if the lease is lost."""
    values = {"run": lease.run_id, "token": lease.token, **changes}
    return connection.execute(_CHANGE_LEASED, values).rowcount > 0


def _ended(status: str, now: float) -> dict[str, Any]:
    return {"status": status, "ready_at": None, "finished_at": now}


def _failed(failure: Failure, now: float) -> dict[str, Any]:
    error = json.dumps({"code": failure.code, "detail": failure.detail})
    return {**_ended("failed", now), "error": error}


def _store(connection: Connection, lease: Lease, progress: SliceResult, now: float) -> bool:
    """False if the lease is lost."""
    queued = {"status": "queued", "ready_at": now}
    changes = _ended("succeeded", now) if progress.finished else queued
    changes |= {"generation": progress.generation, "result": progress.result, "attempts": 0}
    if not _change(connection, lease, changes):
        return False
    state = {"checkpoint": progress.checkpoint, "model": progress.model}
    connection.execute(_SAVE_STATE, {"run": lease.run_id, **state})
    if progress.last_recorded is not None:
        key = {"run_id": lease.run_id, "last_generation": progress.last_recorded}
        connection.execute(insert(run_history), {**key, "records": progress.history})
    return True


def _log_failure(connection: Connection, run_id: str, failure: Failure) -> None:
    fields = {"run": run_id, "code": failure.code}
    _log_once_stored(connection, logging.WARNING, "run failed", fields)


def _log_once_stored(
    connection: Connection, level: int, event: str, fields: dict[str, Any]
) -> None:
    """The commit may yet fail, as on a full disk."""
    connection.info["events"].append((level, event, fields))
