"""One call to the server: what is sent, and how arguments become its body."""

import io
import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from roids_client.options import Errors

# Under this many cells JSON is as quick, and easier to read in a proxy's log.
_LEAST_NPY_CELLS = 1000


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    params: Mapping[str, Any] = field(default_factory=dict)
    content: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


def get(path: str, **params: Any) -> Call:
    return Call("GET", path, params=given(params))


def post(path: str, body: Mapping[str, Any], *, once: bool = False) -> Call:
    """A JSON call. With `once`, the server acts on it once however often it is retried."""
    headers = {"Content-Type": "application/json"}
    if once:
        headers["Idempotency-Key"] = uuid.uuid4().hex
    content = json.dumps(given(body), default=_plain, separators=(",", ":")).encode()
    return Call("POST", path, content=content, headers=headers)


def post_file(path: str, file: Path, fields: Mapping[str, Any]) -> Call:
    """A multipart call, which acts once."""
    form = httpx.Request(
        "POST", path, data=given(fields), files={"file": (file.name, file.read_bytes())}
    )
    headers = {"Content-Type": form.headers["Content-Type"], "Idempotency-Key": uuid.uuid4().hex}
    return Call("POST", path, content=form.read(), headers=headers)


def post_errors(path: str, errors: Errors | None, fields: Mapping[str, Any]) -> Call:
    """A call that carries a matrix: as `.npy` if it is large, and otherwise as JSON."""
    matrix = _numeric(errors)
    if matrix is None or matrix.size < _LEAST_NPY_CELLS:
        return post(path, {**fields, "errors": errors if matrix is None else matrix})
    file = io.BytesIO()
    np.save(file, matrix, allow_pickle=False)
    return Call("POST", path, given(fields), file.getvalue(), {"Content-Type": "application/x-npy"})


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _numeric(errors: Errors | None) -> np.ndarray | None:
    """None for what is not a block of numbers: sent as it is, the server names its fault."""
    try:
        matrix = np.asarray(errors)
    except ValueError:
        return None
    if matrix.dtype.kind == "b":
        return matrix.astype(np.uint8)
    return matrix if matrix.dtype.kind in "fiu" else None


def _plain(value: Any) -> Any:
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"A {type(value).__name__} can't be sent; pass numbers, lists or arrays.")
