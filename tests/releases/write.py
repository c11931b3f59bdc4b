"""Write a release's folder: what its users would have stored, and what it then did with that.

Run `python -m tests.releases.write COMMIT` with that release's code installed. If the folder is
there, its files are left as they are, and only the records are renewed.
"""

import json
import pickle
import re
import shutil
import sqlite3
import sys
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
import pandas as pd

import roids
import roids.sklearn
from roids_client import Client
from roids_service.jobs import slices
from roids_service.store.database import Database
from tests.releases.kept import FOLDER, record_of
from tests.releases.usage import (
    KEYS,
    MIXED_COLUMNS,
    WITH_USERS,
    numbers,
    play,
    play_adaptive,
    use_database,
    use_file,
)
from tests.support.server import Server

_GENERATIONS = 8
_BRIEF = {"population_size": 30, "generations": _GENERATIONS}
_OWN_FORM = {"formula": "a * x0 * x1 + b"}

_SHAPE = {"n_cases": 40, "population_size": 50, "seed": 7}
_REFRESHED = {"parents": 3, "refresh_interval": 4}
_ADAPTIVE = {"method": "adaptive", "transform": "squared"}
_STRATA = {"strata": ["common"] * 34 + ["rare"] * 6, "always": [2, 11], "size": 8}
_SESSIONS = {
    "roids": _REFRESHED | {"aggregate": "median"},
    "roids-strata": _REFRESHED | _STRATA,
    "roids-grown": _REFRESHED,
    "ids": _REFRESHED | {"method": "ids", "seed": "seven", "metric": "manhattan", "index_base": 1},
    "rds": _STRATA | {"method": "rds", "first_generation": 2},
    "forgetful": _REFRESHED | {"keep_refreshes": 1, "outlier_rate": "auto"},
    "adaptive": _ADAPTIVE,
    "adaptive-pending": _ADAPTIVE,
    "adaptive-untold": _ADAPTIVE | {"first_generation": 2},
    "adaptive-strata": _ADAPTIVE | _STRATA | {"index_base": 1},
    "adaptive-grown": _ADAPTIVE,
    "adaptive-pool": _ADAPTIVE | {"n_cases": 1000, "population_size": 20},
    "adaptive-forgetful": _ADAPTIVE | {"keep_refreshes": 2},
    "adaptive-unmeasured": _ADAPTIVE | {"measure_rate": 0, "population_size": 4},
    "adaptive-scores": {"method": "adaptive", "direction": "maximize"},
    "adaptive-scores-strata": _STRATA | {"method": "adaptive", "direction": "maximize"},
    "adaptive-squares": {"method": "adaptive"},
    "adaptive-lexicase": _ADAPTIVE | {"selection": "lexicase"},
    "adaptive-late": _ADAPTIVE,
    "roids-paper": _REFRESHED | {"outlier_rate": 0.1},
}


def main(commit):
    folder = FOLDER / commit
    if not folder.exists():
        files = dict(_files())
        (folder / "records").mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    for path in filter(Path.is_file, folder.iterdir()):
        seen = _use_database(path) if path.suffix == ".sqlite" else use_file(path)
        record_of(path).write_text(_readable(seen))


def _files():
    for name in _SESSIONS:
        yield f"session-{name}.pickle", pickle.dumps(_midway(roids.Session, name))
    table, options = _mixed_table(), {"gp": _BRIEF, "random_state": 7}
    X = table[MIXED_COLUMNS]
    estimators = {
        "regressor": roids.sklearn.ROIDSRegressor(**options).fit(X, table["growth"]),
        "classifier": roids.sklearn.ROIDSClassifier(**options).fit(X, table["thrives"]),
        "own-form": roids.sklearn.ROIDSRegressor(gp=_OWN_FORM).fit(**_replicates()),
    }
    for name, estimator in estimators.items():
        yield f"{name}.pickle", pickle.dumps(estimator)
        yield f"model-of-{name}.json", estimator.model_.to_json().encode()
    yield "sessions.sqlite", _database(_add_sessions, {})
    yield "users.sqlite", _database(_add_work_of_users, WITH_USERS)


def _midway(create, name):
    """An adaptive session is left two generations after a measurement, with lessons to replay."""
    session = create(**_SHAPE | _SESSIONS[name])
    is_adaptive = session.settings.method == "adaptive"
    go_through = partial(play_adaptive if is_adaptive else play, session)
    go_through(range(session.first_generation, 6))
    if name.endswith("grown"):
        session.grow(48)
    go_through(range(6, 10))
    if name.endswith("late"):
        session.cases(11)
        go_through([12, 10])
        return session
    if not is_adaptive or not session.settings.measure_rate:
        return session
    if session.settings.transform == "none":
        go_through(range(10, 30))
        return session
    if name.endswith("pending"):
        with suppress(InterruptedError):
            go_through(range(10, 100), mock.Mock(side_effect=InterruptedError))
        return session
    measured = next(at for at in range(10, 100) if "measured" in go_through([at])[0])
    go_through([measured + 1, measured + 2])
    if name.endswith("untold"):
        session.cases(measured + 3)
    return session


def _mixed_table():
    """With gaps, a few labels, many labels, dates and two wrong targets. No two rows are alike."""
    row, (dose, noise) = np.arange(72), numbers(72, 2).T
    growth = 3 * dose + 4 * (row % 3 == 1) + row / 8 + row // 6 * 5 % 12 + noise / 16
    table = pd.DataFrame(
        {
            "dose": np.where(row % 17 == 4, np.nan, dose),
            "site": np.array(["north", "south", "west"])[row % 3],
            "day": pd.date_range("2024-01-10", periods=72),
            "batch": [f"b{each // 6}" for each in row],
            "growth": growth + 60 * np.isin(row, [7, 31]),
            "thrives": np.where(growth + 2 * noise > 21, "yes", "no"),
        }
    )
    table.loc[20, "site"] = None
    return table


def _replicates():
    """15 conditions, each measured four times."""
    X = np.tile(numbers(15, 2), (4, 1))
    return {"X": X, "y": X[:, 0] * X[:, 1] + numbers(60, 1, salt=5)[:, 0] / 4}


def _database(fill, environment):
    # Not at the top: renewing records runs with earlier releases, which have it elsewhere.
    from roids_service.store.jobs.queue import RunQueue

    with TemporaryDirectory() as name:
        scratch = Path(name)
        with (
            Server(scratch, environment=environment) as server,
            closing(Database(f"sqlite:///{scratch / 'roids.db'}")) as database,
        ):
            fill(server, partial(_work, RunQueue(database)))
        with closing(sqlite3.connect(scratch / "roids.db")) as connection:
            connection.execute("VACUUM INTO ?", [str(scratch / "compact.db")])
        return (scratch / "compact.db").read_bytes()


def _add_sessions(server, work):
    with Client(server.url) as client:
        for name in _SESSIONS:
            _midway(partial(client.sessions.create, name=name), name)


def _add_work_of_users(server, work):
    file = server.data_dir / "table.csv"
    _mixed_table().to_csv(file, index=False)
    for user, add in {"ada": _add_runs, "bo": _add_study, "shared": None}.items():
        with Client(server.url, api_key=KEYS[user]) as client:
            _midway(partial(client.sessions.create, name=f"of {user}"), "ids")
            if add:
                add(client, work, partial(client.datasets.create, file, mixed=True))


def _add_runs(client, work, upload):
    mixed = {"dataset_id": upload(target="growth", drop=["thrives"]).id}
    yes_no = {"dataset_id": upload(drop=["growth"]).id}
    adaptive = {"sampling": {"method": "adaptive"}}
    ended = {
        "mixed": mixed,
        "yes/no": yes_no,
        "replicates, with folds": _replicates() | {"folds": 2},
        "own form, in groups": _replicates() | {"groups": np.arange(60) % 15, "gp": _OWN_FORM},
    }
    for name, options in ended.items():
        run = client.runs.create(name=name, seed=7, **{"gp": _BRIEF} | options)
        while run.reload().status != "succeeded":
            work(1)
    half = _GENERATIONS // 2
    paused = {
        "yes/no": (yes_no, half),
        "replicates": (_replicates(), half),
        "replicates, in its folds": (_replicates() | {"folds": 2}, _GENERATIONS + half),
        "replicates, not begun": (_replicates() | {"preset": "paper"}, 0),
        "replicates, paper": (_replicates() | {"preset": "paper"}, half),
        "adaptive": (mixed | adaptive, half),
        "adaptive, paper": (mixed | adaptive | {"preset": "paper"}, _GENERATIONS - 2),
    }
    for name, (options, slices_done) in paused.items():
        run = client.runs.create(name=f"paused: {name}", seed=8, gp=_BRIEF, **options)
        work(slices_done)
        assert run.pause().status == "paused"


def _add_study(client, work, upload):
    """It is paused with two of its sixteen generations to go."""
    study = client.studies.create(
        problems=[{"dataset_id": upload(target="growth", drop=["thrives"]).id}],
        methods=["roids", "adaptive"],
        repetitions=2,
        equal_cost=False,
        preset="paper",
        seed=7,
        gp=_BRIEF | {"generations": 4},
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
        return use_database(path.name, Path(scratch))


def _readable(seen):
    """Indented, but with each list of numbers on one line."""
    text = json.dumps(seen, indent=1)
    return re.sub(r"\[\n[-+\d.e,\s]+\]", lambda found: "".join(found[0].split()), text) + "\n"


if __name__ == "__main__":
    main(*sys.argv[1:])
