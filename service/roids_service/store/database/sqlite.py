"""Connecting to SQLite.

A commit waits for the disk, so that what was acknowledged survives a power cut. Only the runs'
slices, which are worked out again, and the parts of a matrix before its last, don't wait.
"""

import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import ArgumentError

from roids_service.errors import StartupError

_BUSY_SECONDS = 60
_OLDEST = (3, 24)  # For ON CONFLICT. RETURNING would need 3.35, which RHEL 9 lacks.
_KEPT_LOG_BYTES = 16 * 2**20


def engines(url: URL) -> tuple[Engine, Engine]:
    """For writing, and for reading."""
    if sqlite3.sqlite_version_info < _OLDEST:
        raise StartupError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and roids needs 3.24 or newer. Use "
            "another Python, such as conda's, or set ROIDS_DATABASE_URL to a PostgreSQL database."
        )
    if url.database in (None, "", ":memory:"):
        raise ArgumentError("SQLite needs a file, as in sqlite:////var/lib/roids/roids.db")
    Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
    # SQLite has one writer at a time. A queue for one connection is quicker and fairer than many
    # connections that sleep and try again.
    return _engine(url, pool_size=1, max_overflow=0), _engine(url, pool_size=16, max_overflow=-1)


def begin_write(connection: Connection, *, flush: bool) -> None:
    # With WAL, even a commit that does not wait for the disk survives any crash of the process.
    if connection.info.get("flush") is not flush:
        connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
        connection.info["flush"] = flush
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def _engine(url: URL, **pool: int) -> Engine:
    # Without an isolation level, the driver leaves BEGIN to us.
    connect_args = {"isolation_level": None, "timeout": _BUSY_SECONDS}
    engine = create_engine(url, connect_args=connect_args, pool_timeout=_BUSY_SECONDS, **pool)
    event.listen(engine, "connect", _configure)
    return engine


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    _switch_to_wal(connection)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute(f"PRAGMA journal_size_limit = {_KEPT_LOG_BYTES}")
    # On macOS, a plain fsync leaves the data in the drive's cache.
    connection.execute("PRAGMA fullfsync = ON")
    # Some builds overwrite what is deleted, which makes dropping a matrix as slow as storing it.
    connection.execute("PRAGMA secure_delete = FAST")


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    """The busy timeout does not cover this, and two servers may open a new file at once."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            return
