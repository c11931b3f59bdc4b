"""Write a small database of the current schema, which every later release must open.

Run `python -m tests.service.databases.write` after a change to the schema, and never again for a
schema that has been released.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

from roids_client.models.runs import RunRequest
from roids_client.models.sessions import SessionDownsampleRequest, SessionRequest
from roids_service.jobs import slices
from roids_service.jobs.runs import Runs
from roids_service.sampling.sessions import Sessions
from roids_service.store.database import Database
from roids_service.store.migrate import migrate
from roids_service.store.queue import RunQueue
from roids_service.store.runs import RunStore
from roids_service.store.schema import REVISION
from roids_service.store.sessions import SessionStore

FOLDER = Path(__file__).parent
ERRORS = np.arange(180.0).reshape(3, 60) ** 2 % 101
GENERATIONS = 30


def main() -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder, "roids.db")
        with closing(Database(f"sqlite:///{scratch}")) as database:
            migrate(database)
            _add_session(database)
            _add_run(database, "finished", GENERATIONS)
            _add_run(database, "paused", GENERATIONS // 2)
        target = FOLDER / f"{REVISION}.sqlite"
        target.unlink(missing_ok=True)
        with closing(sqlite3.connect(scratch)) as connection:
            connection.execute("VACUUM INTO ?", [str(target)])


def _add_session(database: Database) -> None:
    sessions = Sessions(SessionStore(database))
    id = sessions.create(SessionRequest(n_cases=60, population_size=50, seed=7)).id
    call = SessionDownsampleRequest(generation=0, errors=ERRORS.tolist(), count=4)
    sessions.downsample(id, call)


def _add_run(database: Database, name: str, generations: int) -> None:
    """All runs have the same settings, so the finished one shows how the paused one must end."""
    runs, queue = Runs(RunStore(database), lambda: None), RunQueue(database)
    gp = {"population_size": 40, "generations": GENERATIONS}
    request = {"data": {"problem": "friedman1"}, "preset": "paper", "seed": 7, "gp": gp}
    id = runs.create(RunRequest.model_validate(request | {"name": name})).id
    with mock.patch.multiple(slices, _FIRST_SLICE_SECONDS=0, _SLICE_SECONDS=0):
        for _ in range(generations):
            claim = queue.claim()
            queue.settle(claim.lease, slices.compute_slice(claim.task, lambda: queue.table(id)))
    if generations < GENERATIONS:
        runs.pause(id)


if __name__ == "__main__":
    main()
