"""The example's configuration in a real nginx, and other proxies between a client and a server."""

import shutil
import socket
import subprocess

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from roids_client import Client, LimitError
from tests.examples.programs import ROOT
from tests.support.missing import give_up
from tests.support.ports import free_port
from tests.support.server import Server, eventually

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port};
        {example}
        location /defaults/ {{ proxy_pass {server}/; }}
    }}
}}
"""
TWO_MEGABYTES = np.random.default_rng(0).random((5, 50_000))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or give_up("Install nginx.")
    home, port = tmp_path_factory.mktemp("nginx"), free_port()
    options = {"environment": {"ROIDS_USERS": "ada:key"}, "arguments": ["--root-path", "/roids"]}
    with Server(home / "data", **options) as server:
        example = (ROOT / "examples/nginx.conf").read_text()
        example = example.replace("http://127.0.0.1:8000", server.url)
        (home / "conf").write_text(NGINX.format(port=port, example=example, server=server.url))
        with subprocess.Popen([nginx, "-p", home, "-c", "conf", "-e", "stderr"]) as process:
            try:
                eventually(lambda: is_listening(port) or process.poll() is not None)
                yield f"http://127.0.0.1:{port}"
            finally:
                process.terminate()


def test_the_sdk_works_under_the_prefix_with_large_bodies_and_streams(proxy):
    assert httpx.head(f"{proxy}/roids/health").status_code == 200
    with Client(f"{proxy}/roids", api_key="key") as client:
        assert len(client.downsample(TWO_MEGABYTES, size=3).subsets[0].cases) == 3
        assert list(client.runs.create(problem="friedman1").cancel().events()) == []


def test_the_default_limit_on_size_is_named(proxy):
    with Client(f"{proxy}/defaults", api_key="key") as client:
        assert client.sessions.list() == []
        with pytest.raises(LimitError, match="client_max_body_size"):
            client.downsample(TWO_MEGABYTES)


def test_the_dashboard_and_the_docs_stay_under_the_prefix_and_off_the_internet(proxy, page):
    with Client(f"{proxy}/roids", api_key="key") as client:
        client.runs.create(problem="friedman1", name="behind nginx")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{proxy}/roids/")
    page.get_by_label("API key").fill("key")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Runs", exact=True).click()
    page.get_by_role("link", name="behind nginx").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()

    page.goto(f"{proxy}/roids/docs")
    page.get_by_text("/health", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response(f"{proxy}/roids/health"):
        page.get_by_role("button", name="Execute").click()
    assert [url for url in asked if not url.startswith((f"{proxy}/roids/", "data:"))] == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_call_to_loopback_goes_past_the_environments_proxy(proxy, monkeypatch, host):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as deaf:  # Ours, and not listening: a call through it fails.
        deaf.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with Client(f"{proxy.replace('127.0.0.1', host)}/roids", retry_seconds=0) as client:
            assert client.health().status == "ok"
