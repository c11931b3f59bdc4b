"""The runs table as a queue of leases.

A slot claims the run that has waited longest, computes one slice, and hands the run back, which
then goes to the end of the queue. A lease that is not renewed ends, and another slot takes over.
"""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from roids_service.jobs.slot import Failure, Progress, Task
from roids_service.store.database import Database
from roids_service.store.schema import run_history, run_states, run_tables, runs

LEASE_SECONDS = 8.0
MOST_ATTEMPTS = 5

_WORKER_LOST = Failure(
    "worker_lost",
    f"The run's worker died {MOST_ATTEMPTS} times in a row at the same generation, most likely "
    "for lack of memory. Try a smaller population, smaller trees or fewer rows.",
)


@dataclass(frozen=True)
class Lease:
    run_id: str
    token: int


@dataclass(frozen=True)
class Claim:
    lease: Lease
    task: Task


class RunQueue:
    def __init__(self, database: Database, lease_seconds: float = LEASE_SECONDS) -> None:
        self._database = database
        self.lease_seconds = lease_seconds

    def claim(self) -> Claim | None:
        with self._database.write() as connection:
            return self._claim(connection)

    def table(self, run_id: str) -> bytes | None:
        """The run's data, or None if the run has been deleted."""
        query = select(run_tables.c.content).where(run_tables.c.run_id == run_id)
        with self._database.read() as connection:
            table: bytes | None = connection.scalar(query)
        return table

    def renew(self, leases: Iterable[Lease]) -> set[Lease]:
        """Extend the leases, and return those that are lost."""
        with self._database.write() as connection:
            end = time.time() + self.lease_seconds
            return {lease for lease in leases if not _change(connection, lease, ready_at=end)}

    def settle(
        self, lease: Lease, outcome: Progress | Failure, *, claim_next: bool = False
    ) -> Claim | None:
        """Store what came of a slice, unless its lease is lost.

        Claiming the next slice in the same transaction saves one, and keeps a run that has no
        rivals from showing as queued between its slices.
        """
        with self._database.write() as connection:
            if isinstance(outcome, Failure):
                _change(connection, lease, **_failed(outcome))
            else:
                _store(connection, lease, outcome)
            return self._claim(connection) if claim_next else None

    def release(self, lease: Lease, *, worker_lost: bool) -> None:
        """Hand a run back with nothing to store. Only a lost worker counts against it."""
        attempts = runs.c.attempts if worker_lost else runs.c.attempts - 1
        with self._database.write() as connection:
            _change(connection, lease, status="queued", ready_at=time.time(), attempts=attempts)

    def _claim(self, connection: Connection) -> Claim | None:
        now = time.time()
        longest_waiting = (
            select(runs.c.id, runs.c.lease, runs.c.attempts, runs.c.settings, runs.c.test_fraction)
            .where(runs.c.ready_at <= now)
            .order_by(runs.c.ready_at)
            .limit(1)
            .with_for_update(skip_locked=True)
        )
        while run := connection.execute(longest_waiting).first():
            change = update(runs).where(runs.c.id == run.id)
            if run.attempts >= MOST_ATTEMPTS:
                connection.execute(change.values(_failed(_WORKER_LOST)))
                continue
            lease = Lease(run.id, run.lease + 1)
            connection.execute(
                change.values(
                    status="running",
                    lease=lease.token,
                    attempts=run.attempts + 1,
                    ready_at=now + self.lease_seconds,
                    started_at=func.coalesce(runs.c.started_at, now),
                )
            )
            checkpoint = connection.scalar(
                select(run_states.c.checkpoint).where(run_states.c.run_id == run.id)
            )
            return Claim(lease, Task(run.id, run.settings, run.test_fraction, checkpoint))
        return None


def _holds(lease: Lease) -> ColumnElement[bool]:
    return (
        (runs.c.id == lease.run_id) & (runs.c.lease == lease.token) & (runs.c.status == "running")
    )


def _change(connection: Connection, lease: Lease, /, **changes: Any) -> bool:
    return connection.execute(update(runs).where(_holds(lease)).values(changes)).rowcount > 0


def _ended(status: str) -> dict[str, Any]:
    return {"status": status, "ready_at": None, "finished_at": time.time()}


def _failed(failure: Failure) -> dict[str, Any]:
    error = json.dumps({"code": failure.code, "detail": failure.detail})
    return {**_ended("failed"), "error": error}


def _store(connection: Connection, lease: Lease, progress: Progress) -> None:
    queued = {"status": "queued", "ready_at": time.time()}
    changes = _ended("succeeded") if progress.finished else queued
    changes |= {"generation": progress.generation, "result": progress.result, "attempts": 0}
    if not _change(connection, lease, **changes):
        return
    state = update(run_states).where(run_states.c.run_id == lease.run_id)
    connection.execute(state.values(checkpoint=progress.checkpoint, model=progress.model))
    if progress.last_recorded is not None:
        key = {"run_id": lease.run_id, "last_generation": progress.last_recorded}
        connection.execute(insert(run_history), {**key, "records": progress.history})
