import subprocess
import sys

import pytest

from roids_service.cli.main import main
from tests.support.server import PATIENCE_SECONDS


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)


def test_help_imports_no_heavy_library():
    done = python("-X", "importtime", "-m", "roids_service", "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "serve" in done.stdout
    assert "argparse" in imported
    assert not imported & {"numpy", "numba", "fastapi", "sqlalchemy"}


@pytest.fixture
def bind_attempts(monkeypatch):
    """Stands in for the socket, so that nothing is bound even if the guard is broken."""
    attempts = []

    def refuse(address, **options):
        attempts.append(address)
        raise OSError(0, "not in a test")

    monkeypatch.setattr("socket.create_server", refuse)
    monkeypatch.setattr("signal.signal", lambda *arguments: None)
    return attempts


@pytest.mark.parametrize("keys", ["", " , "])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "example.invalid", ""])
def test_a_host_that_others_could_reach_needs_keys(capsys, monkeypatch, bind_attempts, host, keys):
    monkeypatch.setenv("ROIDS_API_KEYS", keys)
    assert (main(["serve", "--host", host]), bind_attempts) == (1, [])
    assert "ROIDS_API_KEYS" in capsys.readouterr().err


def test_with_keys_any_host_is_tried(monkeypatch, bind_attempts):
    monkeypatch.setenv("ROIDS_API_KEYS", "secret")
    main(["serve", "--host", "192.0.2.1"])
    assert bind_attempts == [("192.0.2.1", 8000)]


def test_a_taken_port_is_named_without_a_traceback(server, tmp_path, monkeypatch):
    monkeypatch.setenv("ROIDS_DATA_DIR", str(tmp_path))
    done = python("-m", "roids_service", "serve", "--port", str(server.port))
    assert done.returncode == 1
    assert done.stderr.startswith(f"roids serve: Port {server.port}")
