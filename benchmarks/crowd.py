"""A session call on an idle server, and beside 40 heavy calls."""

import json
import socket
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import figure, table
from roids_client import Client
from tests.support.server import Server

_CALLERS = 40
_SECONDS = 4
_LONG = {"method": "rds", "n_cases": 100_000, "size": 1, "count": 10_000}
_CROWDS = {
    "10,000 subsets from 100,000 cases": (_LONG, False),
    "the same, abandoned": (_LONG, True),
    "replies of 10 million indices": (_LONG | {"size": 1000}, False),
    "JSON bodies of a million errors": ({"errors": [list(range(200_000))] * 5}, False),
}


def run() -> str:
    rows = []
    for name, (body, is_abandoned) in _CROWDS.items():
        with TemporaryDirectory() as folder, Server(Path(folder)) as server, ExitStack() as stack:
            client = stack.enter_context(Client(server.url, retry_seconds=0))
            _milliseconds(client)
            idle = _milliseconds(client)
            content = json.dumps(body).encode()
            callers = [stack.enter_context(_call(server, content)) for _ in range(_CALLERS)]
            if is_abandoned:
                time.sleep(0.5)
                for caller in callers:
                    caller.close()
            crowded = _milliseconds(client)
            refused = server.metric("roids_requests_total", status="429")
            started = time.perf_counter()
            server.stop()
            stopping = time.perf_counter() - started
        figures = [idle[0], crowded[0], *(crowded / idle), refused, stopping]
        rows.append([name, *map(figure, figures)])
    header = ["the 40 calls", "idle, ms", "crowded, ms", "ratio of medians"]
    return table([*header, "of 99th percentiles", "refused with 429", "SIGTERM, s"], rows)


def _call(server: Server, content: bytes) -> socket.socket:
    caller = socket.create_connection(("127.0.0.1", server.port))
    head = "POST /downsample HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    caller.sendall(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
    return caller


def _milliseconds(client: Client) -> np.ndarray:
    """The median and the 99th percentile. Every tenth call brings errors."""
    session = client.sessions.create(n_cases=875, population_size=500, outlier_rate=0.05, seed=1)
    rng, seconds, end = np.random.default_rng(0), [], time.perf_counter() + _SECONDS
    for generation in count():
        errors = None if generation % 10 else rng.random((5, 875))
        started = time.perf_counter()
        session.downsample(generation, errors)
        seconds.append(time.perf_counter() - started)
        if started > end:
            break
    return np.asarray(1000 * np.percentile(seconds, [50, 99]))
