"""No caller holds the server."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest

import roids
from roids_client import Client, ErrorsRequiredError, NotFoundError
from roids_service.heavy.fair_queue import FairQueue
from roids_service.users import acting_as
from tests.support.bodies import JSON, assert_refused, some_errors
from tests.support.gate import Gate
from tests.support.server import PATIENCE_SECONDS, Server, eventually, is_running

MINUTES_OF_WORK = {"method": "rds", "n_cases": 10**6, "size": 1, "count": 10_000}


def send(server, body):
    """The open connection of a call whose reply nobody reads."""
    content = json.dumps(body)
    caller = socket.create_connection(("127.0.0.1", server.port))
    caller.sendall(
        "POST /downsample HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(content)}\r\n\r\n{content}".encode()
    )
    return caller


def test_heavy_calls_queue_apart_and_end_with_their_callers_or_the_server(tmp_path):
    with (
        Server(tmp_path, environment={"ROIDS_MAX_HEAVY_CALLS": "6"}) as server,
        httpx.Client(base_url=server.url, timeout=PATIENCE_SECONDS) as http,
    ):
        with ExitStack() as callers:
            for _ in range(6):
                callers.enter_context(send(server, MINUTES_OF_WORK))
            eventually(lambda: server.metric("roids_heavy_calls") == 6 and server.workers())
            refused = http.post("/downsample", json=MINUTES_OF_WORK)
            assert_refused(refused, 429, "server_busy", "ROIDS_MAX_HEAVY_CALLS")
            assert http.post("/downsample", json={"errors": [[1, 2]]}).status_code == 200
        eventually(lambda: server.metric("roids_heavy_calls") == 0)
        eventually(lambda: not any(map(is_running, server.workers())))

        with send(server, MINUTES_OF_WORK) as caller:
            (worker,) = eventually(lambda: [*filter(is_running, server.workers())])
            psutil.Process(worker).kill()
            assert b" 413 " in caller.recv(1000)

        with send(server, MINUTES_OF_WORK) as caller:
            (worker,) = eventually(lambda: [*filter(is_running, server.workers())])
            assert server.stop() == 0
            assert b" 503 " in caller.recv(1000)
        eventually(lambda: not is_running(worker))
    assert "Traceback" not in server.log


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_a_signal_to_the_group_gives_503_also_while_a_process_starts(tmp_path, how):
    gate = Gate(tmp_path)
    server = Server(tmp_path, child_python=gate.python, has_own_group=True)
    with server, Client(server.url) as client, ExitStack() as stack:
        client.downsample(method="rds", n_cases=10, size=1, count=10_000)
        callers = [stack.enter_context(send(server, MINUTES_OF_WORK))]
        eventually(lambda: server.metric("roids_heavy_calls") == 1)
        stack.enter_context(gate)
        callers.append(stack.enter_context(send(server, MINUTES_OF_WORK)))
        workers = eventually(lambda: len(found := server.workers()) == 2 and found)
        os.killpg(server.pid, how)
        for caller in callers:
            assert b" 503 " in caller.recv(1000)
        eventually(lambda: not any(map(is_running, workers)))
    assert "Traceback" not in server.log


def test_more_signals_do_not_cut_a_stop_short(tmp_path):
    with Server(tmp_path) as server:
        server.metric("roids_heavy_calls")
        with suppress(ProcessLookupError):
            while is_running(server.pid):
                os.kill(server.pid, signal.SIGTERM)
        assert server.stop() == 0
    assert "Traceback" not in server.log


def test_a_report_that_the_servers_end_cuts_short_gives_503(tmp_path):
    gate = Gate(tmp_path)
    server = Server(tmp_path, child_python=gate.python)
    with server, Client(server.url) as client, ThreadPoolExecutor(1) as thread:
        study = client.studies.create(problems=["friedman1"], repetitions=1)
        others = server.workers()
        with gate:
            url = f"{server.url}/studies/{study.id}/report"
            reply = thread.submit(httpx.get, url, timeout=None)
            eventually(lambda: server.metric("roids_heavy_calls") and server.workers() != others)
            assert server.stop() == 0
        assert_refused(reply.result(), 503, "server_stopping")


def test_a_process_that_ignores_sigterm_does_not_keep_python_from_exiting():
    program = (
        "import os; from roids_service.processes.child import ChildProcess; "
        "child = ChildProcess(); child.start(); print(child.call(os.getpid))"
    )
    child = int(subprocess.check_output([sys.executable, "-c", program], timeout=PATIENCE_SECONDS))
    assert not is_running(child)


def test_a_refusal_does_not_wait_for_the_first_process_to_start(tmp_path):
    gate, million = Gate(tmp_path), 10**6
    with (
        Server(tmp_path, child_python=gate.python) as server,
        httpx.Client(base_url=server.url, headers=JSON, timeout=PATIENCE_SECONDS) as http,
        gate,
    ):
        for path, body, code, named in [
            ("/downsample", {"errors": [["x"] * million]}, "invalid_request", "column 0"),
            ("/downsample", {"errors": [[1] * million + ["x"]]}, "invalid_request", "1000000"),
            (
                "/downsample",
                {"errors": [[1 / 3] * million], "n_cases": 2},
                "shape_mismatch",
                "n_cases",
            ),
            ("/runs", {"data": {"feature_names": [1] * million}}, "invalid_request", "names"),
            ("/studies", {"problems": [{}] * million}, "invalid_request", "problems"),
        ]:
            assert_refused(http.post(path, json=body), 422, code, named)
        assert len(eventually(server.workers)) == 1  # For the large bodies that follow.


def test_long_replies_are_made_apart_from_other_calls(tmp_path):
    gate, rows = Gate(tmp_path), range(200_000)
    with (
        Server(tmp_path, child_python=gate.python) as server,
        Client(server.url) as client,
        ThreadPoolExecutor() as threads,
    ):
        large, small = (
            client.sessions.create(n_cases=n_cases, population_size=9, method="adaptive", size=2)
            for n_cases in (200_000, 10)
        )
        with gate:
            run = client.runs.create(X=[[row] for row in rows], y=[row % 7 for row in rows])
            calls = [large.case_counts, large.findings, run.case_counts]
            replies = [threads.submit(call) for call in calls]
            # The run's large body has sent for a process too.
            eventually(lambda: server.metric("roids_heavy_calls") == len(calls) + 1)
            assert small.case_counts().included == [0] * 10
            assert not any(reply.done() for reply in replies)
        counts, findings, of_run = (reply.result() for reply in replies)
        assert (counts.included, findings.wrong) == ([0] * 200_000, [])
        assert len(of_run.rows) == len(of_run.included) > 100_000


def test_a_heavy_session_serves_and_refuses_as_a_light_one_does(client):
    shape = {"n_cases": 60_000, "population_size": 400, "seed": 3}
    errors = some_errors(0, 60_000, 4)
    session, local = client.sessions.create(**shape), roids.Session(**shape)
    for generation in range(3):
        assert session.cases(generation, lambda _: errors) == local.cases(
            generation, lambda _: errors
        )
    session.downsample(0, count=10)
    with pytest.raises(ErrorsRequiredError) as caught:
        session.downsample(10)
    assert caught.value.next_refresh.generation == 10
    session.delete()
    with pytest.raises(NotFoundError):
        session.downsample(0, errors)


def test_a_heavy_call_is_made_as_its_user(tmp_path):
    with (
        Server(tmp_path, environment={"ROIDS_USERS": "ada:a,bo:b"}) as server,
        Client(server.url, api_key="a") as ada,
        Client(server.url, api_key="b") as bo,
    ):
        session = ada.sessions.create(n_cases=10**5, population_size=9, method="rds", size=1)
        assert len(session.downsample(0, count=20).subsets) == 20
        assert server.workers()
        study = ada.studies.create(problems=["friedman1"], repetitions=200)
        assert [each.id for each in ada.studies.list()] == [study.id]
        assert bo.studies.list() == []


def test_a_users_one_call_does_not_wait_for_anothers_many():
    async def order():
        turns, served = FairQueue(["place"]), []

        async def call(user):
            with acting_as(user):
                place = await turns.take()
                served.append(user)
                await asyncio.sleep(0)
                turns.give_back(place)

        await asyncio.gather(*map(call, ["ada"] * 9 + ["bo"]))
        return served

    assert asyncio.run(order()).index("bo") == 1
