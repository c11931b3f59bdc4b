"""No caller holds the server."""

import asyncio
import json
import socket
from contextlib import ExitStack

import httpx
import psutil
import pytest

import roids
from roids_client import Client, ErrorsRequiredError, NotFoundError
from roids_service.heavy.turns import Turns
from roids_service.users import acting_as
from tests.support.bodies import assert_refused, some_errors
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
        turns, served = Turns(["place"]), []

        async def call(user):
            with acting_as(user):
                place = await turns.take()
                served.append(user)
                await asyncio.sleep(0)
                turns.give_back(place)

        await asyncio.gather(*map(call, ["ada"] * 9 + ["bo"]))
        return served

    assert asyncio.run(order()).index("bo") == 1
