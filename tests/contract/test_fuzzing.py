"""schemathesis against the server's own OpenAPI document.

For a longer search: FUZZING_EXAMPLES=300 FUZZING_SEED=2 pytest tests/contract/test_fuzzing.py
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

from roids_client import Client
from tests.examples.programs import ROOT
from tests.support.server import PATIENCE_SECONDS, Server

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def finished_run(data_dir):
    with Server(data_dir, slots=1) as server, Client(server.url) as client:
        gp = {"population_size": 20, "generations": 3}
        return client.runs.create(problem="friedman1", seed=1, gp=gp).wait(PATIENCE_SECONDS).id


def one_of_each(http, document):
    """The id of a new member of each collection that the document has a JSON example for."""
    ids = {}
    for path, operations in document["paths"].items():
        content = operations.get("post", {}).get("requestBody", {}).get("content", {})
        if f"{path}/{{id}}" in document["paths"] and "application/json" in content:
            name = content["application/json"]["schema"]["$ref"].rpartition("/")[2]
            example = document["components"]["schemas"][name]["examples"][0]
            ids[path[1:]] = [http.post(path, json=example).raise_for_status().json()["id"]]
    return ids


def is_endless(operation):
    return "text/event-stream" in operation["responses"].get("200", {}).get("content", {})


def test_no_request_causes_a_500_or_a_reply_outside_the_schema(tmp_path):
    run_id = finished_run(tmp_path)
    # Without slots, no generated run is ever computed.
    with Server(tmp_path) as server, httpx.Client(base_url=server.url, timeout=None) as http:
        document = http.get("/openapi.json").json()
        ids = one_of_each(http, document)
        ids["runs"].append(run_id)
        operations = [each for path in document["paths"].values() for each in path.values()]
        streams = [each["operationId"] for each in operations if is_endless(each)]
        longer = os.environ.get("FUZZING_EXAMPLES")
        done = subprocess.run(
            [
                Path(sys.executable).with_name("schemathesis"),
                "run",
                f"{server.url}/openapi.json",
                f"--checks={','.join(CHECKS)}",
                f"--phases=examples,fuzzing{',coverage,stateful' if longer else ''}",
                f"--max-examples={longer or 8}",
                f"--seed={os.environ.get('FUZZING_SEED', 1)}",
                f"--request-timeout={PATIENCE_SECONDS}",
                "--generation-database=none",
                "--suppress-health-check=all",
                "--no-color",
                *(f"--exclude-operation-id={name}" for name in streams),
            ],
            cwd=tmp_path,
            env={
                **os.environ,
                "PYTHONPATH": str(ROOT),
                "SCHEMATHESIS_HOOKS": "tests.contract.fuzzing_hooks",
                "FUZZING_IDS": json.dumps(ids),
            },
            stdout=subprocess.PIPE,
            text=True,
        )
    print(done.stdout)
    assert done.returncode == 0
    assert re.findall(r"Tested: (\d+)", done.stdout) == [str(len(operations) - len(streams))]
    assert "Traceback" not in server.log
