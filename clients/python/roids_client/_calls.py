"""One call to the server: what is sent, and how arguments become its body."""

import io
import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from roids_client.options import Errors

# Under this many cells JSON is as quick, and easier to read in a proxy's log.
_LEAST_NPY_CELLS = 200
_NOT_EVALUATED = np.uint64(0x7FF8_0000_0000_4E45).view(np.float64)  # That NaN, in a `.npy` body.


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
    query, mask, matrix = given(fields), _mask_of(errors), None
    if mask is None or isinstance(errors, np.ndarray):
        matrix = _numeric(errors)
    has_lists = any(
        isinstance(each, Iterable) and not isinstance(each, str)
        for name, each in query.items()
        if name != "cases"
    )
    if matrix is None or matrix.size < _LEAST_NPY_CELLS or has_lists:
        sent = errors if matrix is None or mask is not None else matrix
        return post(path, {**fields, "errors": sent, "not_evaluated": mask})
    if "cases" in query:
        query["cases"] = ",".join(map(str, query["cases"]))
    file = io.BytesIO()
    np.save(file, matrix if mask is None else np.where(mask, _NOT_EVALUATED, matrix.astype(float)))
    return Call("POST", path, query, file.getvalue(), {"Content-Type": "application/x-npy"})


def post_told(path: str, values: Errors, fields: Mapping[str, Any]) -> Call:
    """A matrix of errors, or one fitness for each member."""
    rows: Any = np.asanyarray(values) if hasattr(values, "__array__") else values
    if not isinstance(rows, Sequence | np.ndarray) or not len(rows) or np.ndim(rows[0]):
        return post_errors(path, rows, fields)
    return post(path, {**fields, "fitness": rows, "not_evaluated": _mask_of([rows])})


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _mask_of(errors: Any) -> Any:
    """Which cells are masked, if any: in a masked array, in masked rows, or one by one."""
    if isinstance(errors, np.ma.MaskedArray):
        return np.ma.getmaskarray(errors) if np.ma.is_masked(errors) else None
    if not isinstance(errors, list | tuple) or not any(map(_has_mask, errors)):
        return None
    return [[cell is np.ma.masked for cell in row] for row in errors]


def _has_mask(row: Any) -> bool:
    if isinstance(row, list | tuple):
        return type(np.ma.masked) in set(map(type, row))
    return np.ndim(row) == 1 and np.ma.is_masked(row)


def _numeric(errors: Errors | None) -> np.ndarray | None:
    """None for what is not a block of numbers: sent as it is, the server names its fault."""
    try:
        matrix = np.asarray(errors)
    except ValueError:
        return None
    return matrix if matrix.dtype.kind in "bfiu" else None


def _plain(value: Any) -> Any:
    if hasattr(value, "__array__"):
        return np.asanyarray(value).tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return sorted(value) if isinstance(value, set | frozenset) else list(value)
    raise TypeError(f"A {type(value).__name__} can't be sent; pass numbers, lists or arrays.")
