"""A real PostgreSQL on loopback, which a test can crash and start again."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Self

import psycopg

from tests.support.ports import free_port


def find_binaries() -> Path | None:
    on_path = shutil.which("pg_ctl")
    found = [Path(on_path)] if on_path else Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")
    return max((path.parent for path in found), default=None)


class Postgres:
    def __init__(self, binaries: Path) -> None:
        self.port = free_port()
        self.password = secrets.token_hex()
        self.binaries = binaries
        # PostgreSQL refuses to run as root, and no other user can enter pytest's directories.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._home = Path(tempfile.mkdtemp(prefix="roids-postgres-"))

    def new_database(self, name: str | None = None, encoding: str = "UTF8") -> str:
        """The URL of an empty database."""
        name = name or f"test_{secrets.token_hex(4)}"
        server = f"postgresql://roids:{self.password}@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} ENCODING {encoding} TEMPLATE template0")
        return f"{server}/{name}"

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def crash(self) -> None:
        """Stop without a checkpoint or a word to the clients."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program: str, *arguments: str) -> None:
        command = [self.binaries / program, "--pgdata=data", *arguments]
        done = subprocess.run(
            command, cwd=self._home, user=self._user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    def __enter__(self) -> Self:
        (self._home / "password").write_text(self.password)
        if self._user:
            for path in (self._home, self._home / "password"):
                shutil.chown(path, self._user)
        access = ["--username=roids", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", *access, "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.crash()
        shutil.rmtree(self._home)
