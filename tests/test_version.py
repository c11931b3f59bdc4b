"""Whatever states the version agrees with `roids.__version__`."""

import json
import re
from pathlib import Path

import roids

ROOT = Path(__file__).parents[1]


def test_the_server_states_it(client, http):
    assert client.health().version == roids.__version__
    assert http.get("/openapi.json").json()["info"]["version"] == roids.__version__


def test_the_typescript_client_has_it():
    def read(path):
        return json.loads((ROOT / path).read_text())

    copies = [
        read("clients/typescript/package.json"),
        read("clients/typescript/package-lock.json")["packages"][""],
        read("examples/typescript/package-lock.json")["packages"]["../../clients/typescript"],
    ]
    assert {each["version"] for each in copies} == {roids.__version__}


def test_the_changelog_begins_with_it():
    headings = re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)
    assert headings[0] == roids.__version__
