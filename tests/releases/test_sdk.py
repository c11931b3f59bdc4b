"""Each release's Python SDK, against today's server."""

import os
import subprocess
import sys

import pytest

from tests.releases import sdk_tour
from tests.releases.kept import RELEASES, extract
from tests.support.server import PATIENCE_SECONDS, Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Not the shared one, whose lists other tests look at."""
    with Server(tmp_path_factory.mktemp("server"), slots=1) as running:
        yield running


@pytest.fixture(scope="module")
def released_sdk(request, tmp_path_factory):
    return extract(request.param, "clients/python", tmp_path_factory.mktemp("sdk"))


@pytest.mark.parametrize(
    ("released_sdk", "tour"),
    [(each.name, tour.__name__) for each in RELEASES for tour in sdk_tour.TOURS[each.name]],
    indirect=["released_sdk"],
)
def test_a_released_sdk_works_with(tour, released_sdk, server, tmp_path):
    done = subprocess.run(
        [sys.executable, sdk_tour.__file__, tour, server.url],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(released_sdk)},
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == str(released_sdk), "another SDK was imported"
