"""Runs and adaptive sessions under random kills, each compared with its unbroken twin.

`python -m benchmarks.soak` exits with 1 if one is lost, stuck or different.
"""

import multiprocessing
import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import roids
from benchmarks.measure import table
from roids.data.problems.catalog import problem_table
from roids.data.split import split
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids_client import Client, Run
from roids_wire.runs import ENDED
from tests.support.server import Server, eventually

_SLOTS = 2
_PROBLEMS = ("friedman1-outliers", "friedman2", "nguyen6-even-outliers")
_STUCK_SECONDS = 60
_SHAPE: dict[str, Any] = {
    "n_cases": 400,
    "population_size": 60,
    "method": "adaptive",
    "transform": "squared",
}

# A run's result without its seconds, and its history.
Outcome = tuple[dict[str, Any], list[dict[str, Any]]]


def run(runs: int = 200, kills: int = 24) -> str:
    """Raises SystemExit, with the table, unless every run and session equals its twin."""
    with TemporaryDirectory() as folder, Server(Path(folder), slots=_SLOTS) as server:
        killed: Counter[str] = Counter()
        ids: dict[int, str] = {}
        is_over = threading.Event()
        with Client(server.url) as client, ThreadPoolExecutor(1) as thread:
            following = thread.submit(_follow_sessions, client, is_over)
            try:
                for wave in range(kills):
                    for seed in range(wave * runs // kills, (wave + 1) * runs // kills):
                        ids[seed] = client.runs.create(**_options(seed)).id
                    killed[_kill_something(server, client)] += 1
                    _wait_for_backlog(client, most=runs // kills)
            finally:
                is_over.set()
            sessions = following.result()
            _wait_for_backlog(client, most=0)
            found = {each.id: each for each in client.runs.list()}
            with ProcessPoolExecutor(_SLOTS, multiprocessing.get_context("spawn")) as processes:
                twins = zip(ids.values(), processes.map(_unbroken, ids), strict=True)
                verdicts = Counter(_verdict(found.get(id), twin) for id, twin in twins)
        broken_off = server.log.count("worker lost") + server.log.count("lease expired")
    columns = {
        "runs": runs,
        "workers killed": killed["worker"],
        "servers killed": killed["server"],
        "slices broken off": broken_off,
        **{name: verdicts[name] for name in ("lost", "stuck", "different", "identical")},
        "adaptive sessions": len(sessions),
        "identical sessions": sum(sessions),
    }
    markdown = table(list(columns), [[str(count) for count in columns.values()]])
    if verdicts["identical"] != runs or not all(sessions):
        raise SystemExit(markdown)
    return markdown


def _options(seed: int) -> dict[str, Any]:
    options = {"problem": _PROBLEMS[seed % len(_PROBLEMS)], "preset": "paper", "seed": seed}
    if seed % 20 == 0:  # Long enough to be killed after a checkpoint.
        return options | {"gp": {"generations": 12_000, "max_size": 60}}
    if seed % 20 == 10:
        return options | {"engine": "deap", "gp": {"population_size": 100, "generations": 40}}
    if seed % 20 in (3, 13):  # The default search.
        return options | {"preset": "robust", "gp": {"generations": 60}}
    if seed % 20 == 7:
        return options | {"sampling": {"method": "adaptive"}}
    return options


def _follow_sessions(client: Client, is_over: threading.Event) -> list[bool]:
    """For each session, whether the server's subsets were the library's."""
    verdicts: list[bool] = []
    while not is_over.is_set():
        shape: dict[str, Any] = _SHAPE | {"seed": len(verdicts)}
        served = _subsets(client.sessions.create(**shape), pause=0.05)
        verdicts.append(served == _subsets(roids.Session(**shape), pause=0))
    return verdicts


def _subsets(session: Any, pause: float) -> list[list[int]]:
    """Of a hill climber on a noisy curve with outliers, whose path depends on every subset."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, _SHAPE["n_cases"])
    y = np.sin(3 * x) + rng.normal(0, 0.05, len(x)) + 5 * (rng.random(len(x)) < 0.05)
    powers, best, subsets = np.vander(x, 6).T, np.zeros(6), []
    for generation in range(50):
        population = best + rng.normal(0, 0.1, (_SHAPE["population_size"], 6))
        residuals = population @ powers - y
        subsets.append(cases := session.cases(generation))
        session.tell(generation, residuals[:, cases], lambda m, c, r=residuals: r[np.ix_(m, c)])
        best = population[np.square(residuals[:, cases]).mean(axis=1).argmin()]
        time.sleep(pause)
    return subsets


def _kill_something(server: Server, client: Client) -> str:
    eventually(lambda: server.metric("roids_busy_slots") or not _backlog(client))
    time.sleep(random.uniform(0, 0.3))
    if random.random() < 2 / 3:
        os.kill(random.choice(eventually(server.workers)), signal.SIGKILL)
        return "worker"
    server.kill()
    server.start()
    return "server"


def _backlog(client: Client) -> dict[str, int]:
    return {each.id: each.generation for each in client.runs.list() if each.status not in ENDED}


def _wait_for_backlog(client: Client, most: int) -> None:
    """Gives up once no run has moved for a long time."""
    latest, moved_at = None, 0.0
    while len(backlog := _backlog(client)) > most:
        if backlog != latest:
            latest, moved_at = backlog, time.monotonic()
        elif time.monotonic() - moved_at > _STUCK_SECONDS:
            return
        time.sleep(0.25)


def _unbroken(seed: int) -> Outcome:
    options = _options(seed)
    data = split(problem_table(options["problem"], seed), seed)
    twin = advance(data, resolve_settings(data, **options), None)
    assert twin.result is not None
    return asdict(twin.result) | {"seconds": None}, [asdict(each) for each in twin.history]


def _verdict(run: Run | None, twin: Outcome) -> str:
    if run is None:
        return "lost"
    if run.status not in ENDED:
        return "stuck"
    if run.status != "succeeded" or run.result is None:
        return "lost"
    history = [each.model_dump() for each in run.history()]
    is_same = (run.result.model_dump() | {"seconds": None}, history) == twin
    return "identical" if is_same else "different"


if __name__ == "__main__":
    print(run())
