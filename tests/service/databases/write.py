"""Write a small database of the current schema, which every later release must open.

Run `python -m tests.service.databases.write` after a change to the schema, and never again for a
schema that has been released.
"""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

from roids_client.models.runs import RunRequest
from roids_client.models.sessions import SessionDownsampleRequest, SessionRequest
from roids_client.models.studies import StudyRequest
from roids_service.datasets import Datasets, UploadFields
from roids_service.jobs import slices
from roids_service.jobs.runs import Runs
from roids_service.sampling.sessions import Sessions
from roids_service.store.database import Database
from roids_service.store.datasets import DatasetStore
from roids_service.store.migrate import migrate
from roids_service.store.queue import RunQueue
from roids_service.store.runs import RunStore
from roids_service.store.schema import REVISION
from roids_service.store.sessions import SessionStore
from roids_service.studies.studies import Studies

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
            _add_study(database)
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
    runs = Runs(RunStore(database), DatasetStore(database), lambda: None)
    gp = {"population_size": 40, "generations": GENERATIONS}
    request = {"data": {"problem": "friedman1"}, "preset": "paper", "seed": 7, "gp": gp}
    id = runs.create(RunRequest.model_validate(request | {"name": name})).id
    _work(database, generations)
    if generations < GENERATIONS:
        runs.pause(id)


def _add_study(database: Database) -> None:
    """Of `robust` runs on an uploaded file, paused halfway."""
    content = "x,y\n" + "".join(f"{x},{x * x}\n" for x in range(20))
    dataset = Datasets(DatasetStore(database)).create(content.encode(), UploadFields(name="a.csv"))
    request = {"problems": [{"dataset_id": dataset.id}], "methods": ["roids"], "repetitions": 1}
    request |= {"preset": "robust", "seed": 7, "gp": {"generations": GENERATIONS}}
    studies = Studies(database, lambda: None)
    study = studies.create(StudyRequest.model_validate(request))
    _work(database, GENERATIONS // 2)
    studies.command(study.id, "pause")


def _work(database: Database, generations: int) -> None:
    queue = RunQueue(database)
    with mock.patch.multiple(slices, _FIRST_SLICE_SECONDS=0, _SLICE_SECONDS=0):
        for _ in range(generations):
            claim = queue.claim()
            table = partial(queue.table, claim.lease.run_id)
            queue.settle(claim.lease, slices.compute_slice(claim.task, table))


if __name__ == "__main__":
    main()
