import asyncio
import json

import httpx
import pytest

from roids_client import AsyncClient, Client, NotFoundError
from tests.support.bodies import assert_refused
from tests.support.server import PATIENCE_SECONDS, Server

QUICK = {"population_size": 20, "generations": 12}
ENDLESS = {"generations": 10_000_000, "max_size": 50}


def parsed(stream):
    blocks = stream.removesuffix("\n\n").split("\n\n")
    return [dict(line.split(": ", 1) for line in block.split("\n")) for block in blocks]


@pytest.fixture(scope="module")
def finished(client):
    run = client.runs.create(problem="friedman1", gp=QUICK, name="a\u2028line\nbreak")
    return run.wait(PATIENCE_SECONDS)


def test_the_stream_is_the_history_and_then_the_run(http, finished):
    path = f"/runs/{finished.id}"
    response = http.get(f"{path}/events")
    *generations, done = parsed(response.text)
    assert response.headers["content-type"].startswith("text/event-stream")
    assert [event["id"] for event in generations] == [str(each) for each in range(12)]
    history = http.get(f"{path}/history").json()["items"]
    assert [json.loads(event["data"]) for event in generations] == history
    assert (done["event"], json.loads(done["data"])) == ("done", http.get(path).json())


@pytest.mark.parametrize(("last", "ids"), [(9, ["10", "11", None]), (11, [None]), (99, [None])])
def test_the_stream_goes_on_after_the_last_event_id(http, finished, last, ids):
    response = http.get(f"/runs/{finished.id}/events", headers={"Last-Event-ID": str(last)})
    assert [event.get("id") for event in parsed(response.text)] == ids


@pytest.mark.parametrize("last", ["x", "-1", "9" * 30])
def test_a_bad_last_event_id_is_refused(http, finished, last):
    response = http.get(f"/runs/{finished.id}/events", headers={"Last-Event-ID": last})
    assert_refused(response, 422, "invalid_request", "Last-Event-ID")


def test_the_sdk_follows_a_run_to_its_end(client):
    run = client.runs.create(problem="friedman1", preset="paper", gp=QUICK | {"generations": 4500})
    assert list(run.events()) == run.history()
    assert (run.status, run.generation) == ("succeeded", 4500)


def test_the_async_sdk_follows_too(server, finished):
    async def follow():
        async with AsyncClient(server.url) as client:
            run = await client.runs.get(finished.id)
            return [record async for record in run.events(after=4)]

    assert asyncio.run(follow()) == finished.history()[5:]


def test_connections_that_break_inside_an_event_lose_and_repeat_nothing(finished, monkeypatch):
    history, connections = finished.history(), []

    def break_off(response):
        connections.append(response)
        yield b"".join(response.iter_raw())[: 300 * len(connections)]
        raise httpx.ReadError("reset")

    monkeypatch.setattr(httpx.Response, "iter_bytes", break_off)
    assert list(finished.events()) == history
    assert len(connections) > 2


def test_following_a_run_that_is_deleted_raises(client):
    run = client.runs.create(problem="friedman1", gp=ENDLESS)
    events = run.events()
    next(events)
    run.delete()
    with pytest.raises(NotFoundError):
        list(events)


def test_a_stopping_server_ends_its_streams_instead_of_waiting_for_them(tmp_path):
    with Server(tmp_path) as server, Client(server.url) as client:
        run = client.runs.create(problem="friedman1")
        with httpx.stream("GET", f"{server.url}/runs/{run.id}/events") as response:
            assert server.stop() == 0
            # A stream that the server had to cut would raise here.
            assert b"done" not in response.read()
