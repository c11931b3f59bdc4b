import json
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import httpx
import numpy as np
import pytest

from roids.sampling.samplers import sampler_for
from roids.sampling.settings import SamplingSettings
from roids_service import limits
from roids_service.api.requests.json_limits import check_json
from roids_service.errors import LimitError, StartupError
from roids_service.sampling.cost import check_cost
from tests.support.bodies import JSON, NPY, assert_refused, npy, some_errors
from tests.support.server import PATIENCE_SECONDS, Server

LOW = {
    "ROIDS_MAX_BODY_BYTES": 50_000,
    "ROIDS_MAX_JSON_DEPTH": 4,
    "ROIDS_MAX_JSON_VALUES": 1500,
    "ROIDS_MAX_MATRIX_CELLS": 500,
    "ROIDS_MAX_CASES": 1000,
    "ROIDS_MAX_SAMPLING_WORK": 20_000,
    "ROIDS_MAX_REPLY_SUBSETS": 50,
    "ROIDS_MAX_REPLY_INDICES": 200,
    "ROIDS_MAX_POPULATION": 600,
    "ROIDS_MAX_TREE_SIZE": 20_000,
    "ROIDS_MAX_QUEUED_RUNS": 2,
}
RUN = {"data": {"problem": "friedman1"}}
ERRORS = some_errors().tolist()


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    environment = {name: str(most) for name, most in LOW.items()}
    with (
        Server(tmp_path_factory.mktemp("strict"), environment=environment) as server,
        httpx.Client(base_url=server.url, timeout=PATIENCE_SECONDS) as connected,
    ):
        yield connected


@pytest.mark.parametrize(
    ("path", "body", "code", "variable"),
    [
        ("/downsample", {"seed": "x" * 50_000}, "body_too_large", "BODY_BYTES"),
        ("/downsample", {"errors": [[[[1]]]]}, "json_too_deep", "JSON_DEPTH"),
        ("/downsample", {"errors": [[1] * 501]}, "matrix_too_large", "MATRIX_CELLS"),
        ("/downsample", {"errors": ["unparsed"] * 2000}, "matrix_too_large", "JSON_VALUES"),
        ("/downsample", {"errors": [[[]]] * 1000}, "matrix_too_large", "JSON_VALUES"),
        ("/downsample", {"method": "rds", "n_cases": 1001}, "too_many_cases", "CASES"),
        ("/downsample", {"errors": ERRORS, "count": 3}, "too_much_work", "SAMPLING_WORK"),
        ("/downsample", {"errors": [[1]], "count": 51}, "reply_too_large", "REPLY_SUBSETS"),
        ("/downsample", {"errors": ERRORS, "count": 34}, "reply_too_large", "REPLY_INDICES"),
        ("/sessions", {"n_cases": 9, "population_size": 601}, "population_too_large", "POPULATION"),
        ("/runs", RUN | {"gp": {"population_size": 601}}, "population_too_large", "POPULATION"),
        ("/runs", RUN | {"gp": {"max_size": 20_001}}, "tree_too_large", "TREE_SIZE"),
        ("/runs", {"data": {"X": [[1]] * 251, "y": [1] * 251}}, "matrix_too_large", "MATRIX_CELLS"),
    ],
)
def test_a_refusal_names_the_limit_and_its_variable(strict, path, body, code, variable):
    variable = f"ROIDS_MAX_{variable}"
    assert_refused(strict.post(path, json=body), 413, code, variable, f"{LOW[variable]:,}")


def test_a_body_without_a_length_is_cut_off_at_the_limit(strict):
    response = strict.post("/downsample", content=iter([b" " * 30_000] * 2), headers=JSON)
    assert_refused(response, 413, "body_too_large")


def test_a_session_call_that_is_too_much_work_serves_nothing(strict):
    session = strict.post("/sessions", json={"n_cases": 60, "population_size": 600}).json()
    path, call = f"/sessions/{session['id']}", {"generation": 0, "errors": ERRORS}
    response = strict.post(f"{path}/downsample", json=call | {"count": 3})
    assert_refused(response, 413, "too_much_work")
    assert strict.get(path).json() == session
    assert strict.post(f"{path}/downsample", json=call | {"count": 2}).status_code == 200


def test_a_full_queue_says_when_to_try_again(strict):
    first, _, refused = (strict.post("/runs", json=RUN) for _ in range(3))
    assert_refused(refused, 429, "queue_full", "ROIDS_MAX_QUEUED_RUNS")
    assert int(refused.headers["Retry-After"]) > 0
    strict.post(f"/runs/{first.json()['id']}/cancel")
    assert strict.post("/runs", json=RUN).status_code == 202


@pytest.mark.parametrize("depth", [33, 1_000_000])
def test_deep_nesting_is_refused_by_default(http, depth):
    response = http.post("/downsample", content=b"[" * depth, headers=JSON)
    assert_refused(response, 413, "json_too_deep")


@pytest.mark.parametrize("text", ["[" * 99, '"' + "{" * 99, "]" * 99 + "\\"])
def test_brackets_in_strings_are_not_nesting(text):
    nested = [text, text]
    for _ in range(limits.JSON_DEPTH.most - 1):
        nested = [text, nested]
    check_json(json.dumps(nested).encode())
    with pytest.raises(LimitError):
        check_json(json.dumps([nested]).encode())


@pytest.mark.parametrize("part", [b"[", b"]", b'"', b"[]", b'\\"['])
def test_checking_a_body_takes_a_few_times_its_size(part):
    body = part * 10**6
    tracemalloc.start()
    with suppress(LimitError):
        check_json(body)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(body)


@pytest.mark.parametrize(("parents", "cases"), [(5, 10**6), (10, 10**6), (50, 10**5), (1000, 5000)])
def test_large_but_ordinary_calls_are_within_the_work_limit(parents, cases):
    settings = SamplingSettings.parse({})
    check_cost(sampler_for(settings, cases), 10, parents * cases)
    with pytest.raises(LimitError, match="work"):
        check_cost(sampler_for(settings, 2 * cases), 10, 200 * parents * cases)


def test_so_many_parents_that_pruning_fails_are_refused(http):
    body = npy(np.ones((25, 10**6), np.uint8))
    assert_refused(http.post("/downsample", content=body, headers=NPY), 413, "too_much_work")


@pytest.mark.parametrize("value", ["0", "-1", "1e6", "many"])
def test_a_mistyped_limit_stops_the_start(monkeypatch, value):
    monkeypatch.setenv("ROIDS_MAX_CASES", value)
    with pytest.raises(StartupError, match="ROIDS_MAX_CASES"):
        limits.check_environment()


def test_the_manual_states_every_limit(request):
    manual = (request.config.rootpath / "docs/operating.md").read_text()
    for limit in limits.ALL:
        assert f"| `{limit.variable}` | {limit.default:,} | `{limit.code}` |" in manual


GROWTH = """
import re, pathlib
from roids.errors import RoidsError
from roids_wire.runs import RunRequest
from roids_service.api.requests.json_limits import check_json
from roids_service.api.requests.validation import from_json

def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])

from_json(RunRequest, b'{"data": {"problem": "x"}}')
before = kilobytes("VmRSS")
for field, item, count in [
    (b'"feature_names": [%b1]', b"1,", 1), (b'"X": [[%b1]], "y": [1]', b"1,", 1),
    (b'"y": [%b1]', b"{},", 3), (b'"X": [%b[]], "y": []', b"[],", 3), (b'"X": [[[%b1]]]', b"1,", 1),
    (b'"X": [[%b"x"]], "y": [1]', b'"ab",', 1), (b'"a": {%b"":1}', b'"" :1,', 1),
]:
    try:
        check_json(body := b'{"data": {%b}}' % field % (item * (1_000_000 // count)))
        from_json(RunRequest, body)
    except RoidsError:
        pass
print((kilobytes("VmHWM") - before) / 1000)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_body_takes_much_more_than_a_hundred_bytes_for_each_value():
    assert float(subprocess.check_output([sys.executable, "-c", GROWTH])) < 150


def test_colons_in_texts_are_no_fields():
    check_json(json.dumps({"strata": ["12:30", ":"] * 9000}).encode())
