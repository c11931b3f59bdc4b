"""Connections and transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from roids_service.errors import StartupError

# What a database raises while it is busy or out of reach.
OUTAGES = (OperationalError, PoolTimeoutError)

_BUSY_SECONDS = 60


class Database:
    """A SQLite or PostgreSQL database, which threads may share."""

    def __init__(self, url: str) -> None:
        try:
            self.url = make_url(url)
            self.is_sqlite = self.url.get_backend_name() == "sqlite"
            if self.is_sqlite:
                _make_directory(self.url)
                # SQLite has one writer at a time. A queue for one connection is quicker and
                # fairer than many connections that sleep and try again.
                self._writers = _sqlite_engine(self.url, pool_size=1, max_overflow=0)
                self._readers = _sqlite_engine(self.url, pool_size=16, max_overflow=-1)
            else:
                self._writers = self._readers = create_engine(self.url, pool_pre_ping=True)
        except (ArgumentError, ImportError, OSError) as error:
            raise StartupError(
                f"The database can't be opened: {error}. "
                "Check ROIDS_DATA_DIR and ROIDS_DATABASE_URL."
            ) from error

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction, committed when the block ends. Keep it short: writers wait for it."""
        with self._writers.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def read(self) -> AbstractContextManager[Connection]:
        """A connection on which each statement sees what has been committed by then."""
        return self._readers.connect()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection on which all statements see the same state."""
        with self._readers.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    def insert_if_absent(self, table: Table) -> Insert:
        if self.is_sqlite:
            return sqlite.insert(table).on_conflict_do_nothing()
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table).on_conflict_do_nothing()

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()


def _make_directory(url: URL) -> None:
    if url.database in (None, "", ":memory:"):
        raise ArgumentError("SQLite needs a file, as in sqlite:////var/lib/roids/roids.db")
    Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)


def _sqlite_engine(url: URL, **pool: int) -> Engine:
    # Without an isolation level, the driver leaves BEGIN to us.
    connect_args = {"isolation_level": None, "timeout": _BUSY_SECONDS}
    engine = create_engine(url, connect_args=connect_args, pool_timeout=_BUSY_SECONDS, **pool)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    _switch_to_wal(connection)
    # With WAL, a commit then survives any crash of the process without waiting for the disk.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")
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
