"""Checking the library against vectors.json. It needs nothing but the sampler."""

import dataclasses
import json
from pathlib import Path

import roids

_VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text())
DOWNSAMPLE, SESSIONS = _VECTORS["downsample"], _VECTORS["sessions"]


def check_downsample(vector):
    assert_computed(lambda: roids.downsample(**vector["request"]), vector)


def check_session(vector):
    session = roids.Session(**vector["request"])
    assert_computed(lambda: session, vector)
    for step in vector["steps"]:
        call = session.case_counts if step["route"] == "cases" else getattr(session, step["route"])
        assert_computed(lambda call=call, step=step: call(**step["request"] or {}), step)


def promised(actual, expected):
    """`actual` without the fields that `expected` does not have."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {name: promised(actual[name], expected[name]) for name in expected if name in actual}
    if isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        return list(map(promised, actual, expected))
    return actual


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
