"""The TypeScript client: its generated types, and its own tests against a real server."""

import re

import pytest

from tests.contract.typescript import PACKAGE, TYPES, build, types_of
from tests.examples.programs import ROOT, output_of, require
from tests.support.server import Server

KEY = "a-key-for-the-typescript-tests"


def test_the_generated_types_are_current(http):
    require("node", "npm")
    if types_of(http.get("/openapi.json").json()) != TYPES.read_text():
        pytest.fail("The API has changed. Run: python -m tests.contract.snapshot")


def test_the_client_passes_its_tests_against_a_server_with_a_key(tmp_path):
    require("node", "npm")
    build()
    with Server(tmp_path, slots=1, environment={"ROIDS_API_KEYS": KEY}) as server:
        report = output_of("npm", "test", cwd=PACKAGE, ROIDS_URL=server.url, ROIDS_API_KEY=KEY)
    declared = (PACKAGE / "test" / "client.test.ts").read_text().count("\ntest(")
    assert re.findall(r" pass (\d+)", report) == [str(declared)]
    assert "Traceback" not in server.log


@pytest.mark.parametrize("package", ["clients/typescript", "examples/typescript"])
def test_a_lock_file_leaves_the_registry_to_its_user(package):
    lock = (ROOT / package / "package-lock.json").read_text()
    assert not re.findall(r'"resolved": "\w+://', lock)
