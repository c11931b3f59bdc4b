import argparse
import subprocess
import sys

import pytest

from roids_service.cli import serve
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


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "example.invalid", ""])
def test_a_host_that_others_could_reach_is_refused(capsys, host):
    # Only the arguments are parsed, so nothing is bound even if the guard is broken.
    parser = argparse.ArgumentParser()
    serve.add_arguments(parser)
    with pytest.raises(SystemExit):
        parser.parse_args(["--host", host])
    assert "not a loopback address" in capsys.readouterr().err


def test_a_taken_port_is_named_without_a_traceback(server, tmp_path, monkeypatch):
    monkeypatch.setenv("ROIDS_DATA_DIR", str(tmp_path))
    done = python("-m", "roids_service", "serve", "--port", str(server.port))
    assert done.returncode == 1
    assert done.stderr.startswith(f"roids serve: Port {server.port}")
