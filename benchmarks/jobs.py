"""What the service adds to a run, how it scales with slots and rows, and how it answers when busy.

The server is the one that the tests start. It is pinned to as many cores as it has slots, so that
its own work counts against the runs.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import figure, isolated, ratios, spread, table
from roids.data.problems.catalog import problem_table
from roids.data.split import split
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids.warmup import warm_engine
from roids_client import Client, Run
from tests.support.server import Server, eventually

_PROBLEM = "friedman1-outliers"
_CALLS = 300
_POLL_SECONDS = 0.25


def run(runs: int = 40, rounds: int = 3, rows: int = 10_000, generations: int = 100) -> str:
    bare, one, two, health, idle, busy = ([0.0] * rounds for _ in range(6))
    with _serving(slots=1) as (_, single), _serving(slots=2) as (server, double):
        for each in range(rounds):
            bare[each] = isolated(partial(_library_batch, runs))
            one[each], two[each] = _served_batch(single, runs), _served_batch(double, runs)
            health[each], idle[each] = _latencies(server, double)
            with _all_slots_busy(server, double):
                busy[each] = _latencies(server, double)[1]
    overhead = [100 * (served / alone - 1) for served, alone in zip(one, bare, strict=True)]
    batch = f"{runs} paper runs of {_PROBLEM}"
    service = table(
        ["", "measured", "compared"],
        [
            [f"{batch} with the library alone", f"{spread(bare)} s", ""],
            ["served by one slot", f"{spread(one)} s", f"**{spread(overhead)}%** more"],
            ["served by two slots", f"{spread(two)} s", f"**{ratios(one, two)}** times as fast"],
            ["`GET /health`", f"{spread(health, 1000)} ms", ""],
            ["a session call", f"{spread(idle, 1000)} ms", f"{ratios(idle, health)} times as long"],
            [
                "a session call with every slot busy",
                f"{spread(busy, 1000)} ms",
                f"**{ratios(busy, idle)}** times as long",
            ],
        ],
    )
    small, large = _large_run(rows, generations), _large_run(10 * rows, generations)
    scaling = table(
        [f"one paper run of {generations} generations", "seconds", "worker's peak memory, MiB"],
        [
            [f"{rows:,} rows", *map(figure, small)],
            [f"{10 * rows:,} rows", *map(figure, large)],
            ["ratio", *(f"**{figure(b / a)}**" for a, b in zip(small, large, strict=True))],
        ],
    )
    return f"{service}\n\n{scaling}"


@contextmanager
def _serving(slots: int) -> Iterator[tuple[Server, Client]]:
    allowed = os.sched_getaffinity(0)
    with TemporaryDirectory() as folder:
        server = Server(Path(folder), slots=slots)
        os.sched_setaffinity(0, sorted(allowed)[-slots:])
        try:
            server.start()
        finally:
            os.sched_setaffinity(0, allowed)
        try:
            with Client(server.url) as client:
                with _all_slots_busy(server, client):
                    pass  # Every worker has loaded its kernels by now.
                yield server, client
        finally:
            server.stop()


@contextmanager
def _all_slots_busy(server: Server, client: Client) -> Iterator[None]:
    runs = [
        client.runs.create(problem=_PROBLEM, preset="paper", gp={"generations": 10**7})
        for _ in range(server.slots)
    ]
    eventually(lambda: server.metric("roids_busy_slots") == server.slots)
    yield
    for each in runs:
        each.delete()
    eventually(lambda: server.metric("roids_busy_slots") == 0)


def _library_batch(runs: int) -> float:
    warm_engine()
    started = time.perf_counter()
    for seed in range(runs):
        data = split(problem_table(_PROBLEM, seed), seed)
        advance(data, resolve_settings(data, preset="paper", seed=seed, problem=_PROBLEM), None)
    return time.perf_counter() - started


def _served_batch(client: Client, runs: int) -> float:
    started = time.time()
    batch = [client.runs.create(problem=_PROBLEM, preset="paper", seed=n) for n in range(runs)]
    return max(map(_end_of, reversed(batch))) - started


def _end_of(run: Run) -> float:
    while (finished_at := run.reload().finished_at) is None:
        time.sleep(_POLL_SECONDS)
    assert run.status == "succeeded", run.error
    return finished_at.timestamp()


def _latencies(server: Server, client: Client) -> tuple[float, float]:
    """The medians of /health and of a session call, through a client that adds little to them."""
    session = client.sessions.create(
        n_cases=875, population_size=500, outlier_rate=0.05, refresh_interval=_CALLS + 1
    )
    session.downsample(0, np.random.default_rng(0).lognormal(size=(5, 875)))
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:

        def seconds(method: str, path: str, body: bytes | None = None) -> float:
            started = time.perf_counter()
            connection.request(method, path, body, {"Content-Type": "application/json"})
            with connection.getresponse() as reply:
                content = reply.read()
            assert reply.status == 200, content
            return time.perf_counter() - started

        path = f"/sessions/{session.id}/downsample"
        bodies = (json.dumps({"generation": 1 + each}).encode() for each in range(_CALLS))
        pairs = [(seconds("GET", "/health"), seconds("POST", path, body)) for body in bodies]
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


def _large_run(rows: int, generations: int) -> tuple[float, float]:
    """Seconds from the upload to the end, and the worker's peak memory in MiB."""
    x = np.random.default_rng(0).uniform(size=(5, rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    with _serving(slots=1) as (server, client):
        [worker] = server.workers()
        started = time.time()
        run = client.runs.create(
            X=x.T, y=y, preset="paper", seed=0, gp={"generations": generations}
        )
        seconds = _end_of(run) - started
        status = Path(f"/proc/{worker}/status").read_text()
    return seconds, int(status.partition("VmHWM:")[2].split()[0]) / 1024
