"""Frozen requests and replies. A release that changes one of these replies is wrong.

Add vectors to vectors.json, and never edit one. A reply lists the fields that are promised: a real
one may have more, and a warning's or a refusal's `detail` may be reworded.
"""

from decimal import Decimal

import numpy as np
import pytest

from tests.contract.vectors import DOWNSAMPLE, SESSIONS, check_downsample, check_session, promised
from tests.roids.sampling import naive
from tests.support.bodies import NPY, npy


def each_of(vectors):
    return pytest.mark.parametrize("vector", vectors, ids=lambda vector: vector["name"])


def assert_served(response, vector):
    assert response.status_code == vector["status"]
    assert promised(response.json(), vector["reply"]) == vector["reply"]


@each_of(DOWNSAMPLE)
def test_the_server_gives_the_reply_for_json_and_for_npy(http, vector):
    fields = dict(vector["request"])
    assert_served(http.post("/downsample", json=fields), vector)
    if errors := fields.pop("errors", None):
        body = npy(np.array(errors, dtype=float))
        reply = http.post("/downsample", params=fields, content=body, headers=NPY).json()
        expected = {key: value for key, value in vector["reply"].items() if key != "settings"}
        assert promised(reply, expected) == expected


@each_of(DOWNSAMPLE)
def test_the_library_gives_the_reply(vector):
    check_downsample(vector)


@each_of([vector for vector in DOWNSAMPLE if vector["naive"]])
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


@each_of(SESSIONS)
def test_a_session_on_the_server_gives_the_replies(http, vector):
    created = http.post("/sessions", json=vector["request"])
    assert_served(created, vector)
    for step in vector["steps"]:
        path = f"/sessions/{created.json()['id']}/{step['route']}"
        response = http.post(path, json=step["request"]) if step["request"] else http.get(path)
        assert_served(response, step)


@each_of(SESSIONS)
def test_a_session_in_process_gives_the_replies(vector):
    check_session(vector)
