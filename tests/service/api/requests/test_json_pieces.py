"""Parsing in pieces, against pydantic's parsing of the whole."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest
from pydantic import BaseModel

from roids.errors import RoidsError
from roids_service.api.requests import json_outline, json_pieces
from roids_service.api.requests.json_pieces import parse_json
from roids_service.api.requests.validation import from_json
from roids_wire.runs import RunRequest
from roids_wire.sampling import DownsampleRequest
from roids_wire.studies import StudyRequest


@pytest.fixture
def tiny_pieces(monkeypatch):
    monkeypatch.setattr(json_pieces, "_MOST_VALUES_WHOLE", 0)
    for name, size in {"_PIECE_BYTES": 40, "_FIRST_PIECE_BYTES": 9, "_BLOCK_BYTES": 31}.items():
        monkeypatch.setattr(json_outline, name, size)


def plain(value):
    if isinstance(value, BaseModel):
        return {name: plain(each) for name, each in value}
    return (
        (value.shape, value.dtype, repr(value.tolist())) if isinstance(value, np.ndarray) else value
    )


def outcome(parse, model, body):
    try:
        return plain(parse(model, body))
    except RoidsError:
        return "refused"


def some_request(rng):
    def matrix(values):
        width = rng.choice([0, 1, 3, 30])
        return [rng.choices(values, k=width) for _ in range(rng.choice([0, 1, 2, 25]))]

    names = rng.choices(["a", '"],[', "\\", "{é,", "x" * 50], k=rng.choice([1, 30]))
    cells = [1, -2.5e-3, 0, -0.0] * 20 + rng.choice([[], ["0.0", True, None]])
    data = {"X": matrix(cells), "feature_names": names, "y": [0.25] * rng.randrange(40)}
    problems = rng.choices([*names, {"dataset_id": "]"}], k=rng.choice([3, 100, 101]))
    return rng.choice(
        [
            (DownsampleRequest, {"seed": '[",', "errors": matrix([0, 1.5, None, 1e300])}),
            (RunRequest, {"data": data, "name": "}"}),
            (StudyRequest, {"problems": problems}),
        ]
    )


def test_whole_and_damaged_bodies_fare_as_in_one_piece(tiny_pieces):
    rng, n_accepted = random.Random(0), 0
    for _ in range(1500):
        model, request = some_request(rng)
        body = bytearray(json.dumps(request, indent=rng.choice([None, None, 1])).encode())
        for _ in range(rng.choice([0, 1, 1, 2])):
            at = rng.randrange(len(body))
            body[at : at + rng.randrange(3)] = rng.choice([b"", *(b"%c" % c for c in b',[]{}"\\1')])
        expected = outcome(from_json, model, bytes(body))
        assert outcome(parse_json, model, bytes(body)) == expected, body
        n_accepted += expected != "refused"
    assert 400 < n_accepted < 1100


@pytest.mark.parametrize(
    ("errors", "named"),
    [
        ([[1, 2]] * 20_000 + [[1, "x"]], "errors row 20000 column 1:"),
        ([[1] * 30_000, [1] * 29_000 + ["x"]], "errors row 1 column 29000:"),
        ([[1, 2]] * 20_000 + [[1]], "row 20000 has 1 values"),
        ([[1] * 30_000, [1] * 29_000], "row 1 has 29000 values, but row 0 has 30000"),
    ],
)
def test_a_fault_is_placed_in_the_whole_array(errors, named):
    with pytest.raises(RoidsError, match=named):
        parse_json(DownsampleRequest, json.dumps({"errors": errors}).encode())


GROWTH = """
import re, pathlib
from roids.errors import RoidsError
from roids_wire.runs import RunRequest
from roids_service.api.requests.json_pieces import parse_json

def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])

parse_json(RunRequest, b'{"data": {"problem": "x"}}')
before = kilobytes("VmRSS")
for field, item in [
    (b'"feature_names": [%b1]', b"1,"), (b'"X": [[%b1]], "y": [1]', b"1,"), (b'"y": [%b1]', b"{},"),
    (b'"X": [%b[]], "y": []', b"[],"), (b'"X": [[[%b1]]]', b"1,"),
    (b'"X": [[%b"x"]], "y": [1]', b"1,"), (b'"a": {%b"":1}', b'"":1,'),
]:
    try:
        parse_json(RunRequest, b'{"data": {%b}}' % field % (item * (4_000_000 // len(item))))
    except RoidsError:
        pass
print((kilobytes("VmHWM") - before) / 4000)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_body_takes_much_more_than_ten_times_its_size():
    assert float(subprocess.check_output([sys.executable, "-c", GROWTH])) < 12
