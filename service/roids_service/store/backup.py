"""Copying a database while servers use it."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL

from roids_service.store.database import parsed_url


class BackupError(Exception):
    """No copy was made. The message is for whoever asked for one."""


def back_up(database_url: str, target: Path) -> None:
    """The copy shows one moment, and gets its name only once it is whole and on the disk."""
    url = parsed_url(database_url)
    with TemporaryDirectory(prefix=".roids-backup-", dir=target.parent) as folder:
        copy = Path(folder, "copy")
        copy.touch(0o600)
        (_copy_sqlite if url.get_backend_name() == "sqlite" else _dump_postgres)(url, copy, target)
        with copy.open("rb+") as file:
            os.fsync(file.fileno())
        copy.replace(target)


def _copy_sqlite(url: URL, copy: Path, target: Path) -> None:
    file = Path(url.database or "")
    if not file.is_file():
        raise BackupError(f"There is no database at {file}. Set ROIDS_DATA_DIR as for the server.")
    if target.resolve() in [Path(f"{file.resolve()}{end}") for end in ("", "-wal", "-shm")]:
        raise BackupError(f"{target} is the database itself. Name another file.")
    try:
        with closing(sqlite3.connect(file, 60)) as source, closing(sqlite3.connect(copy)) as sink:
            # In one step. A copy in several, as the sqlite3 shell makes, restarts at every write.
            source.backup(sink, pages=-1)
            sink.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.Error as error:
        raise BackupError(f"{file} can't be copied to {target}: {error}.") from error


def _dump_postgres(url: URL, copy: Path, target: Path) -> None:
    from roids_service.store.database.postgres import libpq_parameters

    parameters = libpq_parameters(url)
    # Other users of the machine can read a command's arguments.
    password = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
    from psycopg.conninfo import make_conninfo

    # Another role could restore neither the grants nor the comment on the schema.
    portable = ["--no-privileges", "--no-comments"]
    command = ["pg_dump", "--format=custom", "--no-password", *portable, f"--file={copy}"]
    try:
        done = subprocess.run(
            [*command, f"--dbname={make_conninfo('', **parameters)}"],
            env={**os.environ, **password},
            capture_output=True,
            text=True,
        )
    except FileNotFoundError:
        raise BackupError("pg_dump is not on PATH. Install PostgreSQL's client programs.") from None
    if done.returncode:
        raise BackupError(f"{target} was not written: {' '.join(done.stderr.split())}")
