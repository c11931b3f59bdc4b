"""The SDK against a real server, over a link that fails."""

import random

import httpx
import pytest

from roids_client import (
    APIError,
    Client,
    InvalidRequestError,
    RunFailedError,
    ServerUnreachableError,
)


class FaultyLink:
    """Each fault replaces one reply, after the server has acted on the request."""

    def __init__(self, monkeypatch):
        self.faults = []
        self.requests = []
        deliver = httpx.HTTPTransport.handle_request

        def handle_request(transport, request):
            self.requests.append(request)
            response = deliver(transport, request)
            if not self.faults:
                return response
            response.close()
            fault = self.faults.pop(0)
            if isinstance(fault, Exception):
                raise fault
            return fault

        monkeypatch.setattr(httpx.HTTPTransport, "handle_request", handle_request)


@pytest.fixture
def link(monkeypatch):
    return FaultyLink(monkeypatch)


def test_a_create_whose_reply_is_lost_acts_once(client, link):
    link.faults = [httpx.ReadError("reset"), httpx.Response(503, text="restarting")]
    session = client.sessions.create(n_cases=60, population_size=9, name="lost reply")
    assert len(link.requests) == 3
    assert [each.id for each in client.sessions.list() if each.name == "lost reply"] == [session.id]


def test_a_delete_whose_reply_is_lost_succeeds(client, link):
    session = client.sessions.create(n_cases=60, population_size=9)
    link.faults = [httpx.ReadError("reset")]
    session.delete()
    assert session.id not in [each.id for each in client.sessions.list()]


def test_retries_leave_the_callers_random_state_alone(client, link):
    state = random.getstate()
    link.faults = [httpx.ReadError("reset")]
    client.health()
    assert random.getstate() == state


def test_a_refusal_is_not_retried(client, link):
    with pytest.raises(InvalidRequestError) as caught:
        client.downsample([[1, 2]], rate=2)
    assert (caught.value.status, caught.value.code) == (422, "invalid_request")
    assert len(link.requests) == 1


def test_retries_end_with_an_error_that_names_the_server(server, link):
    link.faults = [httpx.ReadError("reset")] * 100
    with (
        Client(server.url, retry_seconds=0.2) as client,
        pytest.raises(ServerUnreachableError, match=server.url),
    ):
        client.health()


def test_an_error_page_from_a_proxy_is_an_api_error(client, link):
    link.faults = [httpx.Response(500, text="<h1>Oops</h1>")]
    with pytest.raises(APIError, match="Oops"):
        client.health()


def test_waiting_for_a_run_that_fails_raises_its_reason(client, link):
    run = client.runs.create(problem="friedman1", gp={"generations": 1})
    failed = {"status": "failed", "error": {"code": "worker_lost", "detail": "Out of memory."}}
    link.faults = [httpx.Response(200, json=run.model_dump(mode="json") | failed)]
    with pytest.raises(RunFailedError, match="Out of memory"):
        run.wait()
    assert run.status == "failed"


def test_the_key_comes_from_the_argument_or_else_the_environment(server, link, monkeypatch):
    monkeypatch.setenv("ROIDS_API_KEY", "ambient")
    for key in (None, "given"):
        with Client(server.url, api_key=key) as client:
            client.health()
    sent = [request.headers["Authorization"] for request in link.requests]
    assert sent == ["Bearer ambient", "Bearer given"]


def test_only_a_large_matrix_goes_as_npy(client, link):
    for n_cases in (10, 10_000):
        client.downsample([[1.0] * n_cases])
    sent = [request.headers["Content-Type"] for request in link.requests]
    assert sent == ["application/json", "application/x-npy"]
