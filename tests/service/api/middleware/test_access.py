import httpx
import pytest

from roids_client import AccessDeniedError, Client
from tests.support.bodies import assert_refused
from tests.support.server import Server

WRITE = {"url": "/downsample", "json": {"errors": [[1, 2]]}}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    environment = {"ROIDS_API_KEYS": "first-secret, second-secret,", "ROIDS_LOG_LEVEL": "debug"}
    with Server(tmp_path_factory.mktemp("locked"), environment=environment) as server:
        yield server
    assert "-secret" not in server.log


@pytest.fixture(scope="module")
def stranger(locked):
    with httpx.Client(base_url=locked.url) as connected:
        yield connected


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9000", "127.0.0.2:80", "[::1]:8000"])
def test_loopback_needs_no_key_under_any_of_its_names(http, host):
    assert http.post(**WRITE, headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["example.invalid", "localhost.example.invalid", "127.0.0.1.example.invalid", "[::]"]
)
def test_a_foreign_host_is_refused_even_for_reading(http, host):
    assert_refused(http.get("/runs", headers={"Host": host}), 403, "foreign_host", "Host")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_may_link_here_but_not_write(http, headers):
    assert_refused(http.post(**WRITE, headers=headers), 403, "foreign_origin", "Origin")
    assert_refused(http.delete("/runs/any", headers=headers), 403, "foreign_origin")
    assert http.get("/docs", headers=headers).status_code == 200


def test_the_servers_own_pages_may_write(server, http):
    for headers in ({"Origin": server.url}, {"Sec-Fetch-Site": "same-origin"}):
        assert http.post(**WRITE, headers=headers).status_code == 200


def test_with_keys_only_health_and_the_docs_are_open(stranger):
    document = stranger.get("/openapi.json").json()
    assert document["security"] == [{"ApiKey": []}]
    assert document["components"]["securitySchemes"]["ApiKey"]["scheme"] == "bearer"
    assert document["paths"].pop("/health")["get"]["security"] == []
    assert [stranger.get(path).status_code for path in ("/health", "/docs")] == [200, 200]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            response = stranger.request(method, path.format(id="0" * 32))
            assert_refused(response, 401, "invalid_api_key", "Bearer")
            assert response.headers["WWW-Authenticate"] == "Bearer"
            assert "401" in operation["responses"]


@pytest.mark.parametrize(
    "sent", [b"Bearer", b"Bearer first", b"Basic first-secret", b"first-secret", b"Bearer \xff"]
)
def test_a_wrong_key_is_refused(stranger, sent):
    assert_refused(stranger.get("/runs", headers={"Authorization": sent}), 401, "invalid_api_key")


def test_a_key_works_under_any_host_name(stranger):
    headers = {"Authorization": "bearer second-secret", "Host": "roids.example.invalid"}
    assert stranger.post(**WRITE, headers=headers).status_code == 200


def test_the_sdk_sends_its_key_with_calls_and_streams(locked):
    with Client(locked.url, api_key="first-secret") as client:
        assert list(client.runs.create(problem="friedman1").cancel().events()) == []
    with Client(locked.url, api_key="guess") as client, pytest.raises(AccessDeniedError):
        client.runs.list()
