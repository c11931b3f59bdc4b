"""The paper's six real data sets. They are not ours to ship, so they are read or downloaded."""

import functools
import hashlib
import io
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from roids.data.table import Table
from roids.errors import InvalidInputError

DOWNLOAD_ROOT = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Source:
    """The file at `path` has no header, whitespace between its cells, and the target last."""

    name: str
    subject: str
    credit: str
    n_rows: int
    features: tuple[str, ...]
    path: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{DOWNLOAD_ROOT}/{self.path}"


def real_table(source: Source) -> Table:
    """From ROIDS_PROBLEMS_DIR if that is set, which never downloads. Raises InvalidInputError."""
    if folder := os.environ.get("ROIDS_PROBLEMS_DIR"):
        path = Path(folder).expanduser() / f"{source.name}.csv"
        if not path.is_file():
            raise _unavailable(
                source,
                f"ROIDS_PROBLEMS_DIR has no {path.name}. Put it at {path}, with commas, one header "
                "row and the target last, or unset the variable to have it downloaded.",
            )
        return _parsed(source, path.read_bytes(), path, is_csv=True)
    path = user_cache_path("roids", False) / "problems" / f"{source.name}.txt"
    if not path.is_file() or not _is_pinned(source, path.read_bytes()):
        _download(source, path)
    return _parsed(source, path.read_bytes(), path, is_csv=False)


@functools.lru_cache(maxsize=8)
def _parsed(source: Source, content: bytes, path: Path, *, is_csv: bool) -> Table:
    expected = (source.n_rows, len(source.features) + 1)
    advice = "It must have commas, one header row and the target last."
    try:
        rows = np.loadtxt(
            io.BytesIO(content), delimiter="," if is_csv else None, skiprows=int(is_csv), ndmin=2
        )
    except ValueError as error:
        raise _unavailable(source, f"{path} can't be read ({error}). {advice}") from None
    if rows.shape != expected:
        raise _unavailable(
            source,
            f"{path} has {rows.shape[0]} rows of {rows.shape[1]} values, not {expected[0]} of "
            f"{expected[1]}. {advice}",
        )
    return Table.from_arrays(rows[:, :-1], rows[:, -1], feature_names=source.features)


def _download(source: Source, path: Path) -> None:
    import httpx

    way_out = (
        f"Save that file as {path}, or put {source.name}.csv (commas, one header row, the target "
        "last) in a folder and set ROIDS_PROBLEMS_DIR to it."
    )
    try:
        response = httpx.get(source.url, timeout=_TIMEOUT_SECONDS, follow_redirects=True)
        if not _is_pinned(source, response.raise_for_status().content):
            raise _unavailable(source, f"{source.url} fails its SHA-256 check. {way_out}")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Another process may be reading or downloading it too.
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            partial.write(response.content)
        Path(partial.name).replace(path)
    except (httpx.HTTPError, OSError) as error:
        cause = f"{source.url} could not be fetched and saved ({type(error).__name__})."
        raise _unavailable(source, f"{cause} {way_out}") from None


def _is_pinned(source: Source, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == source.sha256


def _unavailable(source: Source, cause: str) -> InvalidInputError:
    return InvalidInputError(
        "problem_unavailable", f'The data of problem "{source.name}" is not at hand: {cause}'
    )
