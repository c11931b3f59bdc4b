"""Write a release's folder: what its users would have stored, and what it then did with that.

Run `python -m tests.releases.write COMMIT` with that release's code installed. Files that the
folder already has are left as they are, and only the records are renewed.
"""

import json
import pickle
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

import roids
from roids.sklearn import ROIDSRegressor
from roids_client import Client
from roids_service.jobs import slices
from roids_service.store.database import Database
from roids_service.store.queue import RunQueue
from tests.releases.kept import FOLDER, record_of
from tests.releases.usage import numbers, play, use_file, use_server
from tests.support.server import Server

_GENERATIONS = 12
_BINARY = ["add", "subtract", "multiply", "aq", "divide"]
_UNARY = ["sin", "cos", "tanh", "exp", "log", "sqrt", "square", "abs", "negative"]

_SHAPE = {"n_cases": 40, "population_size": 50, "parent_rate": 0.06, "refresh_interval": 4}
_SESSIONS = {
    "roids": {"method": "roids", "seed": 7},
    "ids": {"method": "ids", "seed": "seven", "metric": "manhattan", "size": 6, "index_base": 1},
    "rds": {"method": "rds", "seed": 7, "first_generation": 2},
    "forgetful": {"seed": 8, "keep_refreshes": 1, "outlier_rate": "auto"},
}
_SEARCHES = {
    # Checkpoints hold operators by number, so one search of each preset has them all.
    "robust": {"preset": "robust", "gp": {"primitives": _BINARY + _UNARY, "max_size": 30}},
    "robust, sampled": {"preset": "robust", "sampling": {"method": "roids"}, "gp": {}},
    "paper": {"preset": "paper", "gp": {"primitives": _BINARY + _UNARY, "population_size": 60}},
    # DEAP evaluates with the C library's functions, of which only these are the same everywhere.
    "paper on DEAP": {"engine": "deap", "gp": {"primitives": _BINARY[:4], "population_size": 40}},
}


def main(commit):
    folder = FOLDER / commit
    (folder / "records").mkdir(parents=True, exist_ok=True)
    makers = {f"session-{name}.pickle": partial(_pickled_session, name) for name in _SESSIONS}
    makers |= {
        "regressor.pickle": _pickled_regressor,
        "model.json": _model,
        "all.sqlite": _database,
    }
    for name, make in makers.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(make())
    for path in filter(Path.is_file, folder.iterdir()):
        seen = _use_database(path) if path.suffix == ".sqlite" else use_file(path)
        record_of(path).write_text(_readable(seen))


def _table():
    X = numbers(60, 3)
    y = X[:, 0] * X[:, 1] + 3 / (1 + X[:, 2]) + numbers(60, 1, salt=5)[:, 0] / 16
    y[[7, 31]] += 40
    return X, y


def _midway(session):
    play(session, range(session.first_generation, 10))
    return session


def _pickled_session(name):
    return pickle.dumps(_midway(roids.Session(**_SHAPE, **_SESSIONS[name])))


def _pickled_regressor():
    return pickle.dumps(ROIDSRegressor(gp={"generations": 20}, random_state=7).fit(*_table()))


def _model():
    """Every operator, once."""
    nodes = [[name, 0] for name in _BINARY + _UNARY[::-1]]
    nodes += [["variable", 0], ["constant", 0.3], ["variable", 1]] * 2
    text = json.dumps({"format": 1, "features": ["speed", "mass"], "nodes": nodes})
    return roids.Model.from_json(text).export("json").encode()


def _database():
    with TemporaryDirectory() as name:
        scratch = Path(name)
        with (
            Server(scratch) as server,
            Client(server.url) as client,
            closing(Database(f"sqlite:///{scratch / 'roids.db'}")) as database,
        ):
            _fill(client, partial(_work, RunQueue(database)), scratch)
        with closing(sqlite3.connect(scratch / "roids.db")) as connection:
            connection.execute("VACUUM INTO ?", [str(scratch / "compact.db")])
        return (scratch / "compact.db").read_bytes()


def _fill(client, work, scratch):
    for name, settings in _SESSIONS.items():
        _midway(client.sessions.create(name=name, **_SHAPE, **settings))

    X, y = _table()
    file = scratch / "table.csv"
    np.savetxt(file, np.c_[X, y], "%.17g", ",", header="speed,mass,slope,distance", comments="")
    whole, narrow = client.datasets.create(file), client.datasets.create(file, drop=["slope"])

    for name, search in _SEARCHES.items():
        options = search | {"name": name, "gp": search["gp"] | {"generations": _GENERATIONS}}
        client.runs.create(dataset_id=whole.id, seed=7, **options)
        work(_GENERATIONS)
        run = client.runs.create(X=X, y=y, seed=8, **options)
        work(_GENERATIONS // 2)
        run.pause()

    # Its four runs take turns: two have ended, and two have a generation to go.
    study = client.studies.create(
        problems=[{"dataset_id": narrow.id}],
        methods=["ids", "roids"],
        repetitions=2,
        preset="paper",
        seed=7,
        gp={"population_size": 30, "generations": 4},
    )
    work(14)
    study.pause()


def _work(queue, generations):
    """In place of a worker, which can't be stopped at a given generation."""
    with mock.patch.multiple(slices, _FIRST_SLICE_SECONDS=0, _SLICE_SECONDS=0):
        for _ in range(generations):
            claim = queue.claim()
            table = partial(queue.table, claim.lease.run_id)
            queue.settle(claim.lease, slices.compute_slice(claim.task, table))


def _use_database(path):
    with TemporaryDirectory() as scratch:
        shutil.copy(path, Path(scratch, "roids.db"))
        with Server(Path(scratch), slots=1) as server, Client(server.url) as client:
            return use_server(client)


def _readable(seen):
    """Indented, but with each list of numbers on one line."""
    text = json.dumps(seen, indent=1)
    return re.sub(r"\[\n[-+\d.e,\s]+\]", lambda found: "".join(found[0].split()), text) + "\n"


if __name__ == "__main__":
    main(*sys.argv[1:])
