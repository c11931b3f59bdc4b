"""Frozen requests and replies. A release that changes one of these replies is wrong.

Add vectors to vectors.json, and never edit one. A reply lists the fields that are promised: a real
one may have more, and a warning's or a refusal's `detail` may be reworded.
"""

import dataclasses
import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import roids
from tests.roids.sampling import naive
from tests.support.bodies import NPY, npy

VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text())


def each_of(vectors):
    return pytest.mark.parametrize("vector", vectors, ids=lambda vector: vector["name"])


def promised(actual, expected):
    """`actual` without the fields that `expected` does not have."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {name: promised(actual[name], expected[name]) for name in expected if name in actual}
    if isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        return list(map(promised, actual, expected))
    return actual


def assert_served(response, vector):
    assert response.status_code == vector["status"]
    assert promised(response.json(), vector["reply"]) == vector["reply"]


def assert_computed(call, vector):
    try:
        result = call()
    except roids.RoidsError as error:
        actual = {"code": error.code}
    else:
        if isinstance(result, roids.Session):
            result = {name: getattr(result, name) for name in vector["reply"]}
        actual = json.loads(json.dumps(result, default=as_json))
    assert promised(actual, vector["reply"]) == vector["reply"]


def as_json(value):
    return vars(value) if dataclasses.is_dataclass(value) else value.model_dump()


@each_of(VECTORS["downsample"])
def test_the_server_gives_the_reply_for_json_and_for_npy(http, vector):
    fields = dict(vector["request"])
    assert_served(http.post("/downsample", json=fields), vector)
    if errors := fields.pop("errors", None):
        body = npy(np.array(errors, dtype=float))
        reply = http.post("/downsample", params=fields, content=body, headers=NPY).json()
        expected = {key: value for key, value in vector["reply"].items() if key != "settings"}
        assert promised(reply, expected) == expected


@each_of(VECTORS["downsample"])
def test_the_library_gives_the_reply(vector):
    assert_computed(lambda: roids.downsample(**vector["request"]), vector)


@each_of([vector for vector in VECTORS["downsample"] if vector["naive"]])
def test_the_plain_definition_gives_the_reply(vector):
    request, reply = vector["request"], vector["reply"]
    settings = dict(reply["settings"])
    errors = request.get("errors") or [[0] * request["n_cases"]]
    if settings.pop("layout") == "cases_by_individuals":
        errors = list(zip(*errors, strict=True))
    base, rate = settings.pop("index_base"), settings.pop("rate")
    settings["size"] = settings["size"] or max(1, int(Decimal(str(rate)) * len(errors[0])))
    for subset in reply["subsets"]:
        picks, excluded = naive.downsample(errors, generation=subset["generation"], **settings)
        assert [case + base for case in picks] == subset["cases"]
        assert [case + base for case in excluded] == reply["excluded"]


@each_of(VECTORS["sessions"])
def test_a_session_on_the_server_gives_the_replies(http, vector):
    created = http.post("/sessions", json=vector["request"])
    assert_served(created, vector)
    for step in vector["steps"]:
        path = f"/sessions/{created.json()['id']}/{step['route']}"
        response = http.post(path, json=step["request"]) if step["request"] else http.get(path)
        assert_served(response, step)


@each_of(VECTORS["sessions"])
def test_a_session_in_process_gives_the_replies(vector):
    session = roids.Session(**vector["request"])
    assert_computed(lambda: session, vector)
    for step in vector["steps"]:
        call = session.case_counts if step["route"] == "cases" else getattr(session, step["route"])
        assert_computed(lambda call=call, step=step: call(**step["request"] or {}), step)
