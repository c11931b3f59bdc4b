from dataclasses import dataclass

import pytest

from roids_service.cli.main import main


@dataclass
class Done:
    status: int
    out: str
    err: str


@pytest.fixture
def roids(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Done(status, *capsys.readouterr())

    return run
