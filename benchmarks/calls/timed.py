"""Times the calls through one interface: `python timed.py library|sdk|json [URL]`.

It prints each call's median seconds as JSON, and works with earlier releases too.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from http.client import HTTPConnection
from itertools import count
from typing import Any

import numpy as np

import roids
from roids_client import Client

# A session's cases, members and subsets, and a race's members and cases. timed.mjs has them too.
SIZES = {"small": (1000, 40, 20, 20, 100), "large": (100_000, 500, 100, 200, 1000)}
_SECONDS, _FEWEST = 0.3, 3

Calls = Iterator[tuple[str, Callable[[], object]]]


def seconds_of(call: Callable[[], object]) -> float:
    call()
    taken: list[float] = []
    while len(taken) < _FEWEST or sum(taken) < _SECONDS:
        started = time.perf_counter()
        call()
        taken.append(time.perf_counter() - started)
    return float(np.median(taken))


def _errors(n_members: int, n_cases: int) -> Any:
    rng = np.random.default_rng(0)
    return rng.random((n_members, n_cases)) + rng.random((n_members, 1)) / 5


def _of_objects(api: Any, create: Any, size: str) -> Calls:
    n_cases, n_members, n_picked, *shape = SIZES[size]
    told, parents, raced = _errors(n_members, n_picked), _errors(5, n_cases), _errors(*shape)
    asking, telling = (create(n_cases=n_cases, size=n_picked, seed=1) for _ in range(2))
    refreshing = create(n_cases=n_cases, population_size=500, outlier_rate=0.05, seed=1)
    asked, generations, refreshes, totals = count(), count(), count(0, 10), count(n_cases + 1)
    known = np.ma.masked_array(raced, np.arange(shape[1]) >= np.full((shape[0], 1), shape[1] // 10))
    yield "create", lambda: create(n_cases=n_cases)
    yield "cases", lambda: asking.cases(next(asked))
    yield "tell", lambda: telling.tell(next(generations), told)
    yield "a refresh", lambda: refreshing.downsample(next(refreshes), parents)
    yield "findings", telling.findings
    yield "case_counts", telling.case_counts
    yield "grow", lambda: asking.grow(next(totals))
    yield "rewind", lambda: telling.rewind(5)
    yield "downsample", lambda: api.downsample(parents)
    yield "race", lambda: api.race(known, budget=raced.size // 5)
    best = partial(api.best, budget=raced.size // 10, seed=1)
    yield "best", lambda: best(lambda members, cases: raced[np.ix_(members, cases)], *shape)
    if size == "large" and api is roids:
        many = shape[0], 100 * shape[1]
        yield (
            "best, 100 times the cases",
            lambda: best(lambda m, c: raced[np.ix_(m, c % 1000)], *many),
        )


def _of_json(url: str, size: str) -> Calls:
    """Matrices are encoded beforehand, so nearly all of the time is the server's."""
    http = HTTPConnection(url.removeprefix("http://"))

    def send(path: str, body: Any = None, errors: bytes = b"") -> bytes:
        text = body and json.dumps(body).encode()
        text = b'{"errors":%b,%b' % (errors, text[1:]) if errors else text
        http.request("POST" if text else "GET", path, text, {"Content-Type": "application/json"})
        content = (reply := http.getresponse()).read()
        assert reply.status < 300, content
        return content

    def create(**settings: Any) -> str:
        return "/sessions/" + str(
            json.loads(send("/sessions", {"n_cases": n_cases, **settings}))["id"]
        )

    n_cases, n_members, n_picked, *shape = SIZES[size]
    told, parents = (
        json.dumps(_errors(*each).tolist()).encode()
        for each in [(n_members, n_picked), (5, n_cases)]
    )
    asking, telling = (create(size=n_picked, seed=1) for _ in range(2))
    refreshing = create(population_size=500, outlier_rate=0.05, seed=1)
    asked, generations, refreshes, totals = count(), count(), count(0, 10), count(n_cases + 1)
    yield "create", create
    yield "cases", lambda: send(f"{asking}/downsample", {"generation": next(asked)})
    yield "tell", lambda: send(f"{telling}/tell", {"generation": next(generations)}, told)
    yield (
        "a refresh",
        lambda: send(f"{refreshing}/downsample", {"generation": next(refreshes)}, parents),
    )
    yield "findings", lambda: send(f"{telling}/findings")
    yield "case_counts", lambda: send(f"{telling}/cases")
    yield "grow", lambda: send(f"{asking}/grow", {"n_cases": next(totals)})
    yield "rewind", lambda: send(f"{telling}/rewind", {"generation": 5})
    yield "downsample", lambda: send("/downsample", {"count": 1}, parents)
    if "fitness" in json.loads(send(f"{telling}/tell", {"generation": 5}, told)):  # It has lists.
        raced = _errors(*shape)[:, : shape[1] // 10]
        rows = np.column_stack([*np.indices(raced.shape).reshape(2, -1), raced.ravel()])
        race = {"n_members": shape[0], "n_cases": shape[1], "budget": 2 * raced.size}
        yield "race", partial(send, "/race", race, json.dumps(rows.tolist()).encode())


def main(interface: str, url: str = "") -> None:
    found: dict[str, float] = {}
    for size in SIZES:
        if interface == "json":
            calls = _of_json(url, size)
        elif interface == "sdk":
            calls = _of_objects(client := Client(url), client.sessions.create, size)
        elif interface == "library":
            calls = _of_objects(roids, roids.Session, size)
        else:
            calls = iter([("downsample", partial(roids.downsample, _errors(5, SIZES[size][0])))])
        found |= {f"{name}, {size}": seconds_of(call) for name, call in calls}
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
