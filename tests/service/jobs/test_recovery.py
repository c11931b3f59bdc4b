"""Servers, workers and databases are killed here, so each test has a server of its own."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import pytest
from sqlalchemy import text

import roids
from roids_client import Client
from roids_service.store.database import Database
from tests.support.bodies import assert_refused, some_errors
from tests.support.server import SHORT_LEASES, Server, eventually, is_running
from tests.support.twins import assert_like_unbroken, start_endless, wait_for_progress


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


def test_what_was_acknowledged_is_there_after_a_kill(tmp_path, database_url):
    server = Server(tmp_path, environment={"ROIDS_DATABASE_URL": database_url})
    with server, Client(server.url) as client:
        run = client.runs.create(problem="friedman1").pause()
        session = client.sessions.create(n_cases=60, population_size=50)
        session.downsample(0, some_errors(), count=3)
        server.kill()
        server.start()
        assert (run.reload().status, session.case_counts().generations) == ("paused", 3)


def test_a_run_that_is_paused_and_loses_its_worker_is_like_an_unbroken_one(tmp_path):
    with Server(tmp_path, slots=1) as server, Client(server.url) as client:
        for n_losses, engine in enumerate(["native", "deap"], 1):
            run = start_endless(client, engine)
            wait_for_progress(run)
            assert run.pause().status == "paused"
            run.resume().resume()
            eventually(lambda run=run: run.reload().status == "running")
            [worker] = server.workers()
            os.kill(worker, signal.SIGKILL)
            wait_for_progress(run)
            assert_like_unbroken(run.cancel())
            assert server.log.count("worker lost") == n_losses
        assert "Traceback" not in server.log


def test_runs_and_their_follower_ride_out_a_killed_server(tmp_path):
    server = Server(tmp_path, slots=2, environment=SHORT_LEASES)
    with server, Client(server.url) as client:
        runs = [start_endless(client, engine) for engine in ("native", "deap")]
        events = runs[0].events()
        first = next(events)
        eventually(lambda: all(run.reload().generation for run in runs))
        orphans = server.children()
        server.kill()
        eventually(lambda: not any(map(is_running, orphans)))

        server.slots = 0
        server.start()
        eventually(lambda: all(run.reload().status == "queued" for run in runs))
        with Server(tmp_path, slots=1):
            reached = [run.generation for run in runs]
            for run, generation in zip(runs, reached, strict=True):
                eventually(lambda run=run, past=generation: run.reload().generation > past)
                run.cancel()
        assert [first, *events] == runs[0].history()
        for run in runs:
            assert_like_unbroken(run)
        assert "Traceback" not in server.log


def test_sigterm_to_the_group_hands_runs_back_and_leaves_no_process(tmp_path):
    with Server(tmp_path, slots=1) as server, Client(server.url) as client:
        run = start_endless(client)
        large_json = {"errors": some_errors(n_cases=20_000).tolist()}
        assert httpx.post(f"{server.url}/downsample", json=large_json, timeout=None).is_success
        eventually(lambda: run.reload().status == "running")
        children, generation = server.children(), run.generation
        for child in children:  # The worst order: the server hears of it last.
            os.kill(child, signal.SIGTERM)
        eventually(lambda: run.reload().generation > generation)
        assert server.stop() == 0
        eventually(lambda: not any(map(is_running, children)))
        server.slots = 0
        server.start()
        assert run.reload().status == "queued"
        assert "lease expired" not in server.log
        assert "worker lost" not in server.log


def test_a_server_killed_while_it_parses_a_large_body_leaves_no_file(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    body = {"errors": some_errors(n_cases=60_000).tolist()}
    server = Server(tmp_path, environment={"TMPDIR": str(scratch)})
    with server, ThreadPoolExecutor() as threads:
        threads.submit(httpx.post, f"{server.url}/downsample", json=body)
        parsers = eventually(server.workers)
        server.kill()
    eventually(lambda: not any(map(is_running, parsers)))
    assert list(scratch.iterdir()) == []


def test_a_run_rides_out_a_crash_of_postgresql(tmp_path, postgres):
    environment = {"ROIDS_DATABASE_URL": postgres.new_database()}
    with Server(tmp_path, slots=1, environment=environment) as server, Client(server.url) as client:
        run = start_endless(client)
        wait_for_progress(run)
        postgres.crash()
        try:
            assert_refused(httpx.get(f"{server.url}/runs"), 503, "database_unavailable")
            eventually(lambda: server.metric("roids_busy_slots") == 0)
        finally:
            postgres.start()
        wait_for_progress(run)
        assert_like_unbroken(run.cancel())
        assert "Traceback" not in server.log
        assert postgres.password not in server.log


def test_a_frozen_server_loses_its_run_to_another_and_cannot_write_on_waking(tmp_path, postgres):
    environment = {"ROIDS_DATABASE_URL": postgres.new_database()}
    with ExitStack() as stack:
        sleeper = Server(tmp_path / "a", slots=1, environment=environment | SHORT_LEASES)
        stack.enter_context(sleeper)
        id = start_endless(stack.enter_context(Client(sleeper.url))).id
        eventually(lambda: sleeper.metric("roids_busy_slots"))
        os.kill(sleeper.pid, signal.SIGSTOP)
        try:
            other = stack.enter_context(Server(tmp_path / "b", slots=1, environment=environment))
            run = stack.enter_context(Client(other.url)).runs.get(id)
            wait_for_progress(run)
            wait_for_progress(run)
        finally:
            os.kill(sleeper.pid, signal.SIGCONT)
        eventually(lambda: sleeper.metric("roids_slices_total"))
        assert sleeper.stop() == 0
        assert_like_unbroken(run.cancel())
        assert "Traceback" not in sleeper.log + other.log


def test_servers_that_start_at_once_share_a_new_database_but_not_a_newer_one(
    tmp_path, database_url
):
    environment = {"ROIDS_DATABASE_URL": database_url}
    servers = [Server(tmp_path / name, environment=environment) for name in "ab"]
    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        list(threads.map(stack.enter_context, servers))
        first, second = (stack.enter_context(Client(server.url)) for server in servers)
        run = first.runs.create(problem="friedman1")
        assert [each.id for each in second.runs.list()] == [run.id]

    with closing(Database(database_url)) as database:
        with database.write() as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(RuntimeError, match="newer release"):
            servers[0].start()
        with database.read() as connection:
            assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "9999"
