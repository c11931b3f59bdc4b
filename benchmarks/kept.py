"""Slow results kept on disk, and worked out on all cores, so that a long benchmark can resume."""

import functools
import hashlib
import json
import multiprocessing
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import roids

T = TypeVar("T")

_FOLDER = Path(__file__).parent / ".kept"


def kept(key: str, compute: Callable[[], T]) -> T:
    """`key` must name all that the result depends on. The result must survive JSON."""
    path = _FOLDER / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    if not path.exists():
        _FOLDER.mkdir(exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(compute()))
        partial.replace(path)
    result: T = json.loads(path.read_text())
    return result


@functools.cache
def engine_digest() -> str:
    package = Path(roids.__file__).parent
    parts = ("compiled", "sampling", "expression", "search")
    paths = sorted(path for part in parts for path in (package / part).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def on_all_cores(function: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    return list(_workers().map(function, *arguments))


@functools.cache
def _workers() -> ProcessPoolExecutor:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    return ProcessPoolExecutor(len(os.sched_getaffinity(0)), multiprocessing.get_context("spawn"))
