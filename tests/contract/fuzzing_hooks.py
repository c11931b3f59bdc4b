"""Loaded by schemathesis, to get its requests past the checks that chance never passes."""

import json
import os
import zlib

import numpy as np
import schemathesis
from hypothesis import strategies
from hypothesis.extra import numpy as arrays

from tests.support.bodies import npy

_IDS = json.loads(os.environ["FUZZING_IDS"])

_ARRAYS = arrays.arrays(
    strategies.sampled_from([np.float64, np.float32, np.int8, np.uint64, np.bool_, np.complex64]),
    strategies.just((2, 4)) | arrays.array_shapes(min_dims=0, max_dims=3, min_side=0),
)
schemathesis.openapi.media_type("application/x-npy", _ARRAYS.map(npy) | strategies.binary())


@schemathesis.hook
def before_load_schema(context, raw_schema):
    """A `.npy` body's example is a description in words, which can't be sent."""
    for path in raw_schema["paths"].values():
        content = path.get("post", {}).get("requestBody", {}).get("content", {})
        content.get("application/x-npy", {}).get("schema", {}).pop("examples", None)


@schemathesis.hook
def before_call(context, case, kwargs):
    """Point most requests at something that exists, but never delete it."""
    ids = _IDS.get(case.path.split("/")[1])
    if ids and case.method.upper() != "DELETE" and "id" in (case.path_parameters or {}):
        drawn = case.path_parameters["id"]
        choice = zlib.crc32(ascii([drawn, case.body, case.query]).encode())
        if choice % 4:
            case.path_parameters["id"] = ids[choice // 4 % len(ids)]
