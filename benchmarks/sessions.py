"""What a session on a server costs: one call, a whole run, and under load."""

import io
import json
import multiprocessing
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import httpx
import numpy as np
from numpy.typing import NDArray

import roids
from benchmarks.measure import figure, interleaved, ratios, spread, table
from roids_client import Client

_CASES = 1359
_MANY_CASES = 1_000_000
_POPULATION = 500
_BATCHES = 5
_ROUNDS = 200
_CLIENTS = 32
_CROWDED_SECONDS = 5
_NEVER = 2**40  # As a refresh interval, it puts every call between refreshes.


class _Connection:
    """One keep-alive connection with little work of its own, which would flatter a ratio."""

    def __init__(self, port: int) -> None:
        self._http = HTTPConnection("127.0.0.1", port)

    def call(self, path: str, body: dict[str, Any] | bytes | None = None) -> bytes:
        if body is None:
            self._http.request("GET", path)
        elif isinstance(body, bytes):
            self._http.request("POST", path, body, {"Content-Type": "application/x-npy"})
        else:
            self._http.request(
                "POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"}
            )
        response = self._http.getresponse()
        content = response.read()
        if response.status >= 300:
            raise ConnectionError(content.decode())
        return content

    def new_session(self, **settings: int) -> str:
        """The path of its `downsample`."""
        reply = self.call(
            "/sessions",
            {"n_cases": _CASES, "population_size": _POPULATION, "outlier_rate": 0.05, **settings},
        )
        return f"/sessions/{json.loads(reply)['id']}/downsample"

    def refreshed_session(self) -> str:
        path = self.new_session(refresh_interval=_NEVER, seed=0)
        self.call(path, {"generation": 0, "errors": _errors(0).tolist()})
        return path

    def close(self) -> None:
        self._http.close()


def run() -> str:
    with _server() as port:
        rows = [*_one_call(port), *_whole_run(port), *_crowd(port), *_beside_a_large_call(port)]
    return table([f"{_CASES:,} cases, 5 parents, SQLite", "measured"], rows)


@contextmanager
def _server() -> Iterator[int]:
    command = [sys.executable, "-m", "roids_service", "serve", "--port", "0", "--slots", "0"]
    with TemporaryDirectory() as folder:
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("ROIDS_")},
            "ROIDS_DATA_DIR": folder,
            "ROIDS_PROBLEMS_DIR": folder,
        }
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout is not None
                yield int(re.findall(r"http://127\.0\.0\.1:(\d+)", server.stdout.readline())[0])
            finally:
                server.terminate()


def _errors(seed: int, n_cases: int = _CASES) -> NDArray[np.float64]:
    return np.random.default_rng(seed).lognormal(sigma=2, size=(5, n_cases))


def _npy(errors: NDArray[np.float64]) -> bytes:
    file = io.BytesIO()
    np.save(file, errors)
    return file.getvalue()


def _one_call(port: int) -> list[list[str]]:
    with closing(_Connection(port)) as connection:
        path, generations = connection.refreshed_session(), count(1)
        rivals = {
            "health": lambda: connection.call("/health"),
            "session": lambda: connection.call(path, {"generation": next(generations)}),
        }
        interleaved(rivals, _ROUNDS)
        batches = [interleaved(rivals, _ROUNDS) for _ in range(_BATCHES)]
    health, session = ([median(batch[name]) for batch in batches] for name in rivals)
    return [
        ["`GET /health`, ms", spread(health, 1000)],
        ["a session call for a new generation between refreshes, ms", spread(session, 1000)],
        ["session call ÷ health check", f"**{ratios(session, health)}**"],
    ]


def _whole_run(port: int) -> list[list[str]]:
    seeds = count()
    with Client(f"http://127.0.0.1:{port}") as client:
        session = client.sessions.create(
            n_cases=_CASES, population_size=_POPULATION, outlier_rate=0.05, seed=0
        )
        with patch.object(
            httpx.Client, "send", autospec=True, side_effect=httpx.Client.send
        ) as send:
            started = time.perf_counter()
            for generation in range(500):
                session.cases(generation, lambda parents: _errors(next(seeds)))
            seconds = time.perf_counter() - started
    return [
        ["500 generations through the SDK", f"**{send.call_count} calls**, {figure(seconds)} s"]
    ]


def _crowd(port: int) -> list[list[str]]:
    """A call a generation, with errors in every tenth, and no retries."""

    def evolve(seed: int) -> tuple[list[list[int]], int]:
        served: list[list[int]] = []
        with closing(_Connection(port)) as connection:
            try:
                path = connection.new_session(seed=seed)
                while time.perf_counter() < started + _CROWDED_SECONDS:
                    generation = len(served)
                    if generation % 10:
                        reply = connection.call(path, {"generation": generation})
                    else:
                        errors = _npy(_errors(seed + generation))
                        reply = connection.call(f"{path}?generation={generation}", errors)
                    served.append(json.loads(reply)["subsets"][0]["cases"])
            except OSError:
                return served, 1
        return served, 0

    started = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as threads:
        runs, failures = zip(*threads.map(evolve, range(_CLIENTS)), strict=True)
    seconds = time.perf_counter() - started
    calls = sum(map(len, runs))
    wrong = sum(_wrong_subsets(seed, served) for seed, served in enumerate(runs))
    return [
        [f"{_CLIENTS} clients at once, calls a second", figure(calls / seconds)],
        [
            "of those, calls that failed; subsets that differ from the library's",
            f"**{sum(failures)}; {wrong}** of {calls:,}",
        ],
    ]


def _wrong_subsets(seed: int, served: list[list[int]]) -> int:
    local = roids.Session(n_cases=_CASES, population_size=_POPULATION, outlier_rate=0.05, seed=seed)
    replies = (
        local.downsample(generation, None if generation % 10 else _errors(seed + generation))
        for generation in range(len(served))
    )
    return sum(
        reply.subsets[0].cases != cases for reply, cases in zip(replies, served, strict=True)
    )


def _large_call(port: int, n_cases: int) -> float:
    body = _npy(_errors(0, n_cases))
    with closing(_Connection(port)) as connection:
        path = connection.new_session(n_cases=n_cases)
        started = time.perf_counter()
        connection.call(f"{path}?generation=0", body)
        return time.perf_counter() - started


def _beside_a_large_call(port: int) -> list[list[str]]:
    large, longest = [], []
    # In a process of its own, the large call's client can't hold up the small calls' client.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(_large_call, port, _CASES).result()
        with closing(_Connection(port)) as connection:
            path, generations = connection.refreshed_session(), count(1)
            small = {"small": lambda: connection.call(path, {"generation": next(generations)})}
            for _ in range(3):
                in_flight, waits = process.submit(_large_call, port, _MANY_CASES), []
                while not in_flight.done():
                    waits += interleaved(small, 1)["small"]
                large.append(in_flight.result())
                longest.append(max(waits))
    return [
        [f"a refresh of {_MANY_CASES:,} cases as `.npy`, s", spread(large)],
        ["the longest small call meanwhile, ms", f"**{spread(longest, 1000)}**"],
    ]
