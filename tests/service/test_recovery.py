"""Servers and workers are killed here, so each test has a server of its own."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import roids
from roids_client import Client
from tests.support.bodies import some_errors
from tests.support.server import PATIENCE_SECONDS, Server, eventually, is_running


def test_a_client_rides_out_a_killed_server_and_gets_the_same_subsets(tmp_path):
    with Server(tmp_path) as server, Client(server.url) as client, ThreadPoolExecutor() as threads:
        session = client.sessions.create(n_cases=60, population_size=50, seed=7)
        served = [session.downsample(0, some_errors()).subsets[0].cases]
        server.kill()
        restart = threads.submit(server.start)
        served += [session.cases(generation) for generation in range(1, 10)]
        restart.result()
        expected = roids.downsample(some_errors(), seed=7, count=10)
        assert served == [subset.cases for subset in expected.subsets]
        assert session.case_counts().generations == 10


def test_a_run_that_is_paused_killed_and_restarted_ends_like_an_unbroken_one(tmp_path, client):
    gp = {"generations": 10_000_000, "max_size": 60}
    options = {"problem": "friedman1-outliers", "seed": 3}

    with Server(tmp_path, slots=1) as server, Client(server.url) as own_client:
        run = own_client.runs.create(**options, gp=gp)

        def advance():
            reached = run.reload().generation
            eventually(lambda: run.reload().generation > reached)

        advance()
        assert run.pause().status == "paused"
        run.resume().resume()
        eventually(lambda: run.reload().status == "running")
        [worker] = server.workers()
        os.kill(worker, signal.SIGKILL)
        advance()

        orphans = server.children()
        server.kill()
        eventually(lambda: not any(map(is_running, orphans)))
        server.start()
        advance()

        children = server.children()
        assert server.stop() == 0
        eventually(lambda: not any(map(is_running, children)))
        server.slots = 0
        server.start()
        assert run.reload().status == "queued"

        twin = client.runs.create(**options, gp=gp | {"generations": run.generation})
        assert twin.wait(PATIENCE_SECONDS).result.formula == run.result.formula
        assert twin.history() == run.history()
        assert twin.case_counts() == run.case_counts()
        assert "Traceback" not in server.log
