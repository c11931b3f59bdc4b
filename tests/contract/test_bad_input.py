"""Bad values in every field of every route, as the OpenAPI document lists them.

Where the fuzzing test draws small values, this one sends huge and deep ones, to a server whose
processes each have a cap on memory. Time is that of the processor, which other tests don't affect.
"""

import json
import random
import shutil

import httpx
import psutil
import pytest

from tests.support.server import PATIENCE_SECONDS, Server
from tests.support.tables import BRAKING

MOST_BYTES = 768 * 2**20
MOST_SECONDS = 5  # Starting a process takes most of it.
HOLE = "\0hole"
SMALL = [
    *(b"null", b"true", b"-1", b"0", b"0.5", b"1e400", b"NaN", b"9007199254740991", b"9" * 400),
    *(b'""', b'"\\u0000"', b'"\\ud800"', b'"\xff"', b"[]", b"[[]]", b"[null]", b"{}", b"[" * 5000),
]
LARGE = [
    b"[%b1]" % (b"1," * 10**6),
    b"[%b{}]" % (b"{}," * 10**6),
    b"[%b[]]" % (b"[]," * 10**6),
    b'[[%b"x"]]' % (b"1," * 10**6),
    b"[[[%b1]]]" % (b"1," * 10**6),
    b'[{"gp": {"primitives": [%b1]}}]' % (b"1," * 10**6),
    b"{%b}" % b",".join(b'"%d":1' % key for key in range(200_000)),
    b'"%b"' % (b"x" * 10**6),
]
TEXTS = ["", "-1", "0", "1e400", "9" * 400, "x" * 5000, "%", "nan", "9007199254740991"]


class Document:
    def __init__(self, content):
        self.paths, self._schemas = content["paths"], content["components"]["schemas"]

    def branches(self, schema):
        if "$ref" in schema:
            return [self._schemas[schema["$ref"].rpartition("/")[2]]]
        return [each for branch in schema.get("anyOf", ()) for each in self.branches(branch)] or [
            schema
        ]

    def holed(self, schema, example):
        """The example with a hole in each field in turn, and whether a list belongs there."""
        branches = self.branches(schema)
        yield HOLE, any(branch.get("type") == "array" for branch in branches)
        for branch in branches:
            given = example if isinstance(example, dict) else {}
            for name, field in branch.get("properties", {}).items():
                for value, is_list in self.holed(field, given.get(name)):
                    yield given | {name: value}, is_list

    def requests(self, operation, rng):
        parameters = [each for each in operation.get("parameters", ()) if each["in"] != "path"]
        content = operation.get("requestBody", {}).get("content", {})
        for parameter in parameters:
            place = "params" if parameter["in"] == "query" else "headers"
            for text in rng.sample(TEXTS, 3):
                request = {place: {parameter["name"]: text}}
                if "application/x-npy" in content and place == "params":
                    request |= {"headers": {"Content-Type": "application/x-npy"}, "content": b"x"}
                yield request
        if form := content.get("multipart/form-data"):
            for name in self.branches(form["schema"])[0]["properties"]:
                for value in [*rng.sample(SMALL, 3), rng.choice(LARGE)]:
                    part = ("x", value) if name == "file" else (None, value)
                    yield {"files": {"file": ("x", BRAKING.read_bytes()), name: part}}
        if body := content.get("application/json"):
            example = self.branches(body["schema"])[0]["examples"][0]
            for holed, is_list in self.holed(body["schema"], example):
                n_large = 1 if is_list else rng.random() < 0.1
                for value in rng.sample(SMALL, 3) + rng.sample(LARGE, n_large):
                    text = json.dumps(holed).encode().replace(json.dumps(HOLE).encode(), value)
                    yield {"content": text, "headers": {"Content-Type": "application/json"}}


def seconds_used(server):
    return {
        process.pid: sum(process.cpu_times()[:2])
        for process in [server, *server.children()]
        if process.is_running()
    }


def test_no_bad_value_causes_a_500_a_slow_refusal_or_a_lack_of_memory(tmp_path):
    if not shutil.which("prlimit"):
        pytest.skip("it needs Linux's prlimit")
    rng, faults, n_refused = random.Random(0), [], 0
    few_threads = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    launcher = ["prlimit", f"--data={MOST_BYTES}"]
    with (
        Server(tmp_path, launcher=launcher, environment=few_threads) as server,
        httpx.Client(base_url=server.url, timeout=PATIENCE_SECONDS) as http,
    ):
        document, process = Document(http.get("/openapi.json").json()), psutil.Process(server.pid)
        bodies = {
            "sessions": {"json": {"n_cases": 4, "population_size": 200, "method": "adaptive"}},
            "datasets": {"files": {"file": BRAKING.read_bytes()}},
            "runs": {"json": {"data": {"problem": "friedman1"}}},
            "studies": {"json": {"problems": ["friedman1"], "repetitions": 1}},
        }
        ids = {kind: http.post(f"/{kind}", **body).json()["id"] for kind, body in bodies.items()}
        http.post(f"/runs/{ids['runs']}/cancel")  # Its event stream then ends.
        before = seconds_used(process)
        for path, operations in document.paths.items():
            url = path.format(id=ids.get(path.split("/")[1]))
            for method, operation in operations.items():
                for request in document.requests(operation, rng):
                    reply = http.request(method, url, **request)
                    n_refused += reply.is_client_error
                    seconds = 0
                    if reply.elapsed.total_seconds() > 0.1:  # Reading the clocks takes a while.
                        after = seconds_used(process)
                        seconds = max(after[pid] - before.get(pid, 0) for pid in after)
                        before = after
                    is_slow = reply.is_client_error and seconds > MOST_SECONDS
                    if reply.is_server_error or is_slow or "out_of_memory" in reply.text:
                        faults.append(f"{method} {path} {request!s:.200} {seconds} {reply.text}")
    assert faults == []
    assert n_refused > 500
    assert "Traceback" not in server.log
