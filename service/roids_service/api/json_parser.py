"""Parsing JSON bodies without holding up other requests.

A JSON parser keeps the GIL from start to end, so a thread would not help: a large body goes to
another process, and comes back with its matrices as arrays.
"""

import asyncio
import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from roids_service.api.json_limits import check_json
from roids_service.api.validation import Model, from_json
from roids_service.child_process import serve_parent
from roids_service.errors import LimitError

# A few milliseconds of parsing.
_MOST_BYTES_IN_PLACE = 2**19
_PROCESSES = 2


class JsonParser:
    """Use it from one event loop. Its processes start with the first large body."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def parse(self, model: type[Model], chunks: list[bytes]) -> Model:
        if sum(map(len, chunks)) <= _MOST_BYTES_IN_PLACE:
            return _parse(model, b"".join(chunks))
        # The pool's own pipe would copy the whole body while holding the GIL.
        with _scratch_file() as path:
            await asyncio.to_thread(_write, path, chunks)
            return await self._parse_apart(model, path)

    async def _parse_apart(self, model: type[Model], path: Path) -> Model:
        # A process may have died while it was idle, through no fault of this body.
        for _ in range(2):
            pool = self._pool = self._pool or _new_pool()
            try:
                return await asyncio.wrap_future(pool.submit(_parse_file, model, path))
            except BrokenExecutor:
                if self._pool is pool:
                    self._pool = None
        raise LimitError(
            "body_too_large",
            "The server ran out of memory while parsing the body. Send less, or send errors as a "
            ".npy body.",
        )

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)


@contextmanager
def _scratch_file() -> Iterator[Path]:
    """On Linux the file has no name in any directory, so not even a killed server leaves it."""
    descriptors = Path(f"/proc/{os.getpid()}/fd")
    if descriptors.is_dir():
        with TemporaryFile() as file:
            yield descriptors / str(file.fileno())
    else:
        with TemporaryDirectory(prefix="roids-") as directory:
            yield Path(directory, "body.json")


def _write(path: Path, chunks: list[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)


def _parse_file(model: type[Model], path: Path) -> Model:
    return _parse(model, path.read_bytes())


def _parse(model: type[Model], body: bytes) -> Model:
    check_json(body)
    return from_json(model, body)


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(_PROCESSES, multiprocessing.get_context("spawn"), serve_parent)
