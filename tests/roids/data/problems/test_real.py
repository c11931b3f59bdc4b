import functools
import hashlib
import threading
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from roids import InvalidInputError
from roids.data.problems import real
from roids.data.problems.catalog import problem_table
from roids.data.problems.sources import SOURCES
from roids.data.split import split
from tests.support.server import SHARED_DATA

CONTENT = "".join(f" {row}\t {row * row}  {row / 2}\n" for row in range(12)).encode() + b"\n"
MADE_UP = real.Source(
    "toy", "A toy", "nobody", 12, ("a", "b"), "toy.txt", hashlib.sha256(CONTENT).hexdigest()
)
needs_data = pytest.mark.skipif(not SHARED_DATA.is_dir(), reason=f"{SHARED_DATA} is absent")


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A folder, served on loopback in place of the data's host, with an empty cache."""
    folder = tmp_path / "host"
    folder.mkdir()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(real, "DOWNLOAD_ROOT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(real, "user_cache_path", lambda *_: tmp_path / "cache")
        monkeypatch.delenv("ROIDS_PROBLEMS_DIR")
        yield folder
        server.shutdown()


def test_a_data_set_is_downloaded_once(host):
    (host / "toy.txt").write_bytes(CONTENT)
    assert real.real_table(MADE_UP).X[3].tolist() == [3, 9]
    (host / "toy.txt").unlink()
    assert real.real_table(MADE_UP).y[3] == 1.5


def test_a_changed_download_is_refused_and_not_kept(host, tmp_path):
    (host / "toy.txt").write_bytes(CONTENT.replace(b"9", b"8"))
    with pytest.raises(InvalidInputError, match="SHA-256"):
        real.real_table(MADE_UP)
    assert not (tmp_path / "cache").exists()


def test_without_the_host_the_error_says_which_file_to_put_where(host, tmp_path):
    path = tmp_path / "cache" / "problems" / "toy.txt"
    with pytest.raises(InvalidInputError) as refusal:
        real.real_table(MADE_UP)
    assert all(words in refusal.value.detail for words in (MADE_UP.url, str(path), "toy.csv"))
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    assert len(real.real_table(MADE_UP).y) == 12


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "has no toy.csv"),
        ("a,b,y\n1,2,3\n", "1 rows of 3 values, not 12"),
        ("a\nb\n", "read"),
    ],
)
def test_a_problems_folder_with_the_wrong_file_names_the_cause(
    tmp_path, monkeypatch, content, cause
):
    monkeypatch.setenv("ROIDS_PROBLEMS_DIR", str(tmp_path))
    if content:
        (tmp_path / "toy.csv").write_text(content)
    with pytest.raises(InvalidInputError, match=cause):
        real.real_table(MADE_UP)


@needs_data
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_the_pinned_file_gives_the_same_table_as_the_csv(source, host, monkeypatch):
    (upstream,) = (SHARED_DATA / "upstream").glob(f"{source.name}.*")
    (host / "file").write_bytes(upstream.read_bytes())
    downloaded = real.real_table(replace(source, path="file"))
    monkeypatch.setenv("ROIDS_PROBLEMS_DIR", str(SHARED_DATA))
    local = problem_table(source.name, 0)
    np.testing.assert_array_equal(downloaded.X, local.X)
    np.testing.assert_array_equal(downloaded.y, local.y)


@needs_data
@pytest.mark.parametrize(
    ("name", "features", "train", "test", "variance"),
    [
        ("airfoil", 5, 1277, 226, 47.559799),
        ("concrete", 8, 875, 155, 278.810861),
        ("enh", 8, 652, 116, 101.679482),
        ("housing", 13, 430, 76, 84.419556),
        ("redwine", 11, 1359, 240, 0.651761),
        ("yacht", 6, 261, 47, 229.094225),
    ],
)
def test_the_real_problems_have_the_sizes_of_table_1(name, features, train, test, variance):
    data = split(problem_table(name, 0), 0)
    sizes = data.table.X.shape[1], len(data.train) + len(data.validation), len(data.test)
    assert sizes == (features, train, test)
    assert data.table.y.var() == pytest.approx(variance, abs=1e-6)
