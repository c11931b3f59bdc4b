"""The files that a command reads and writes."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from roids_service.cli.terminal import CommandError


def content_of(path: Path) -> bytes:
    """A file past the limit is refused unread, and a pipe is read no further than that."""
    from roids.data.files.limits import DEFAULT_LIMITS

    DEFAULT_LIMITS.check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        return file.read(DEFAULT_LIMITS.most_bytes + 1)


@contextmanager
def without_pandas() -> Iterator[None]:
    """Arrow imports pandas wherever it finds it, which takes longer than a small fit."""
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _NoPandas:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def check_outputs(outputs: list[Path | None], inputs: list[Path]) -> None:
    """Before the work, so that none is lost to a mistyped path, and no input is overwritten."""
    taken = list(inputs)
    for path in filter(None, outputs):
        if any(_is_same(path, other) for other in taken):
            raise CommandError(f"{path} is named twice, and would be overwritten. Choose another.")
        if path.is_dir() or not path.parent.is_dir():
            raise CommandError(f"{path} can't be written. Name a file in a folder that exists.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise CommandError(f"{path} can't be written: you have no permission.")
        taken.append(path)


def _is_same(one: Path, other: Path) -> bool:
    both_exist = one.exists() and other.exists()
    return one.samefile(other) if both_exist else one.resolve() == other.resolve()
