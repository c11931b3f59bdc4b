"""What a session promises when the server is crowded, busy with a huge call, or killed."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import numpy as np
import pytest

import roids
from roids_client import Client
from tests.support.bodies import NPY, npy, some_errors
from tests.support.gate import Gate
from tests.support.server import PATIENCE_SECONDS, Server, eventually

SHAPE = {"n_cases": 400, "population_size": 300, "refresh_interval": 3}


def generations_of(session):
    """Endless subsets. Each refresh's errors depend on the subsets so far, as in an evolution."""
    cases, generation = [], 0
    while True:

        def errors_of(parents, cases=cases):
            return some_errors(sum(cases) + sum(parents), SHAPE["n_cases"], len(parents))

        cases = session.cases(generation, errors_of)
        generation += 1
        yield cases


def assert_like_in_process(session, served):
    local = roids.Session(**SHAPE, seed=session.settings.seed)
    assert served == [cases for _, cases in zip(served, generations_of(local), strict=False)]
    assert session.case_counts().model_dump() == vars(local.case_counts())


def test_32_clients_without_retries_all_get_the_in_process_subsets(server):
    together = threading.Barrier(32, timeout=PATIENCE_SECONDS)

    def evolve(seed):
        with Client(server.url, retry_seconds=0) as client:
            together.wait()
            session = client.sessions.create(**SHAPE, seed=seed)
            served, subsets, end = [], generations_of(session), time.monotonic() + 2
            while len(served) < 9 or time.monotonic() < end:
                served.append(next(subsets))
            assert_like_in_process(session, served)
            session.delete()

    with ThreadPoolExecutor(32) as threads:
        list(threads.map(evolve, range(32)))


@pytest.mark.parametrize("route", ["stateless", "session"])
def test_small_calls_finish_while_a_million_case_call_is_in_flight(tmp_path, route):
    body, gate = npy(some_errors(n_cases=1_000_000, individuals=5)), Gate(tmp_path)
    with (
        Server(tmp_path, child_python=gate.python) as server,
        Client(server.url) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        large = client.sessions.create(n_cases=1_000_000, population_size=500)
        path = "/downsample" if route == "stateless" else f"/sessions/{large.id}/downsample"
        url = f"{server.url}{path}?generation=0&count=3"
        small = client.sessions.create(**SHAPE, seed=1)
        subsets = generations_of(small)
        with gate:
            reply = thread.submit(httpx.post, url, content=body, headers=NPY, timeout=None)
            eventually(server.workers)
            served = [next(subsets) for _ in range(60)]
            assert not reply.done()
        while wait([reply], 0.2).not_done:  # Their writes now mingle with the large call's.
            served.append(next(subsets))
        picked = [len(np.unique(subset["cases"])) for subset in reply.result().json()["subsets"]]
        assert picked == [100_000] * 3
        assert_like_in_process(small, served)


def test_clients_whose_server_is_killed_mid_run_end_like_unbroken_ones(tmp_path):
    under_way = [threading.Event() for _ in range(4)]
    restarted = threading.Event()

    def evolve(seed):
        with Client(server.url, retry_seconds=PATIENCE_SECONDS) as client:
            session = client.sessions.create(**SHAPE, seed=seed)
            subsets = generations_of(session)
            served = [next(subsets) for _ in range(20)]
            under_way[seed].set()
            # Calls follow each other without a pause, so the kill lands inside some of them.
            while not restarted.is_set():
                served.append(next(subsets))
            served += [next(subsets) for _ in range(20)]
            assert_like_in_process(session, served)

    with Server(tmp_path) as server, ThreadPoolExecutor(4) as threads:
        runs = threads.map(evolve, range(4))
        try:
            assert all(each.wait(PATIENCE_SECONDS) for each in under_way)
            server.kill()
            server.start()
        finally:
            restarted.set()
        list(runs)
