"""Fixtures for tests that talk to a real server."""

import gc
import os
import signal

import httpx
import pytest

from roids_client import Client

pytest.register_assert_rewrite("tests.support")

from tests.support.missing import give_up  # noqa: E402
from tests.support.postgres import Postgres, find_binaries  # noqa: E402
from tests.support.server import PATIENCE_SECONDS, SHARED_DATA, Server  # noqa: E402

os.environ["ROIDS_PROBLEMS_DIR"] = str(SHARED_DATA)
os.environ["_ROIDS_SLICE_SECONDS"] = "0.6"
Server.may_fork = True
# A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Collecting garbage among all that the tests import would take a quarter of the time to start.
gc.set_threshold(50_000)

# Long files start early, so that no process is left with one when the others have finished.
SLOWEST_FIRST = (
    *("contract", "examples", "install", "releases", "service"),
    *("roids/study", "roids/test_", "roids/search", "roids/sampling", "roids/expression", ""),
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a process, and so do all that build the TypeScript client."""
    gc.freeze()
    items.sort(key=_turn)
    for item in items:
        builds = item.path.parent.name in ("contract", "examples")
        item.add_marker(pytest.mark.xdist_group("node" if builds else item.path.stem))


def _turn(item):
    return [item.nodeid.removeprefix("tests/").startswith(each) for each in SLOWEST_FIRST].index(
        True
    )


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with one slot for all tests. A test that kills a server starts its own."""
    # Started as users start it, so that what it imports only when needed is not there already.
    with Server(tmp_path_factory.mktemp("server"), slots=1, launcher=["env"]) as running:
        yield running
    assert "Traceback" not in running.log, running.log
    assert "py.warnings" not in running.log, running.log


@pytest.fixture(scope="session")
def client(server):
    with Client(server.url) as connected:
        yield connected


@pytest.fixture(scope="session")
def http(server):
    with httpx.Client(base_url=server.url, timeout=PATIENCE_SECONDS) as connected:
        yield connected


@pytest.fixture(scope="session")
def postgres():
    binaries = find_binaries()
    if binaries is None:
        give_up("PostgreSQL is not installed: pg_ctl is not on PATH or in /usr/lib/postgresql")
    with Postgres(binaries) as running:
        yield running
