"""The server's OpenAPI document, held to the committed snapshot."""

import json

import pytest

from tests.contract.compatibility import breaking_changes
from tests.contract.snapshot import SNAPSHOT

REMOVE = object()
TEXT = {"type": "string"}


def test_the_document_is_backward_compatible_with_the_snapshot(http):
    document = http.get("/openapi.json").json()
    assert breaking_changes(json.loads(SNAPSHOT.read_text()), document) == []


def changes_after(place, value):
    """The verdict on one edit of the snapshot. `place` is a path, or a schema, and keys in it."""
    old, new = json.loads(SNAPSHOT.read_text()), json.loads(SNAPSHOT.read_text())
    node = new["paths"] if place.startswith("/") else new["components"]["schemas"]
    *parents, last = (int(key[1:]) if key[0] == "#" else key for key in place.split())
    for key in parents:
        node = node[key]
    if value is REMOVE:
        del node[last]
    else:
        node[last] = value(node[last]) if callable(value) else value
    return breaking_changes(old, new)


def with_parameter(required):
    return lambda others: [
        *others,
        {"name": "x", "in": "query", "required": required, "schema": TEXT},
    ]


@pytest.mark.parametrize(
    ("place", "value", "named"),
    [
        ("/downsample", REMOVE, "POST /downsample: removed"),
        ("/sessions get operationId", "sessions", "operationId renamed"),
        ("/sessions get parameters", [], "query.limit: removed"),
        ("/sessions get parameters", with_parameter(True), "query.x: newly required"),
        ("/sessions post responses 201", REMOVE, "201: removed"),
        ("/downsample post requestBody content application/x-npy", REMOVE, "x-npy: removed"),
        ("DownsampleRequest properties count", REMOVE, "count: removed"),
        ("DownsampleRequest required", ["seed"], "seed: newly required"),
        ("DownsampleRequest properties metric enum", ["euclidean"], "metric: enum narrowed"),
        ("DownsampleRequest properties count default", 2, "count: default changed"),
        ("DownsampleRequest properties count maximum", 10, "count: maximum narrowed"),
        ("DownsampleRequest properties count exclusiveMinimum", 1, "count: minimum narrowed"),
        ("DownsampleRequest properties seed anyOf #1", REMOVE, "seed: string no longer accepted"),
        ("DownsampleRequest properties seed anyOf #1 maxLength", 9, "maxLength narrowed"),
        ("DownsampleRequest properties seed anyOf #1 pattern", "^a", "pattern narrowed"),
        ("DownsampleRequest properties solved_threshold type", "integer", "number no longer"),
        (
            "DownsampleRequest properties errors anyOf #0 items items",
            {"type": "number"},
            "[][]: null",
        ),
        ("Subset properties cases", REMOVE, "subsets[].cases: removed"),
        ("Subset required", ["generation"], "cases: no longer promised"),
        ("Subset properties cases items", TEXT, "cases[]: string newly possible"),
        ("Subset properties generation type", ["integer", "null"], "null newly possible"),
        ("RunResult properties variables additionalProperties", True, "variables.*"),
    ],
)
def test_a_breaking_change_is_named(place, value, named):
    assert named in "\n".join(changes_after(place, value))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("/new", {"get": {"responses": {}}}),
        ("/sessions get parameters", with_parameter(False)),
        ("/sessions get responses 418", {"description": "New"}),
        ("DownsampleRequest description", "Other words."),
        ("DownsampleRequest properties new", TEXT),
        ("DownsampleRequest properties metric enum", lambda known: [*known, "cosine"]),
        ("DownsampleRequest properties count minimum", 0),
        ("DownsampleRequest properties count", lambda old: {"anyOf": [TEXT, old], "default": 1}),
        ("SessionRequest required", ["n_cases"]),
        ("Subset properties new", TEXT),
        ("RunInfo properties status enum", lambda known: [*known, "archived"]),
    ],
)
def test_an_addition_passes(place, value):
    assert changes_after(place, value) == []
