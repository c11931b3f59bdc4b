"""Transactions, and all else in which SQLite and PostgreSQL differ."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection, Insert, Table, make_url, text
from sqlalchemy.dialects.sqlite import insert as sqlite_insert
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from roids_service.errors import StartupError
from roids_service.store import postgres, sqlite

# What a database raises while it is busy or out of reach.
OUTAGES = (OperationalError, PoolTimeoutError)

_ENGINES = {"sqlite": sqlite.engines, "postgresql": postgres.engines, "postgres": postgres.engines}
_POSTGRES_NOW = text("SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) AS double precision)")


class Database:
    """A SQLite or PostgreSQL database, which threads may share."""

    def __init__(self, url: str) -> None:
        try:
            self.url = make_url(url)
            kind = self.url.get_backend_name()
            if kind not in _ENGINES:
                raise ArgumentError("its URL must start with sqlite:/// or postgresql://")
            self.is_sqlite = kind == "sqlite"
            self._writers, self._readers = _ENGINES[kind](self.url)
        except (ArgumentError, ImportError, OSError, ValueError) as error:
            raise StartupError(
                f"The database can't be opened: {error}. "
                "Check ROIDS_DATA_DIR and ROIDS_DATABASE_URL."
            ) from error

    @contextmanager
    def write(self, *, flush: bool = True) -> Iterator[Connection]:
        """A transaction, committed when the block ends. Keep it short: writers wait for it.

        Without `flush`, SQLite does not wait for the disk, and a power cut can undo the commit.
        That suits frequent writes of what can be computed again.
        """
        with self._writers.begin() as connection:
            if self.is_sqlite:
                sqlite.begin_write(connection, flush=flush)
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

    def now(self, connection: Connection) -> float:
        """The time on the database's machine: the one clock that all its servers agree on."""
        return time.time() if self.is_sqlite else float(connection.scalar(_POSTGRES_NOW))

    def insert_if_absent(self, table: Table) -> Insert:
        if self.is_sqlite:
            return sqlite_insert(table).on_conflict_do_nothing()
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table).on_conflict_do_nothing()

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()


def cause_of(outage: Exception) -> str:
    """The driver's own words, without the statement and its parameters."""
    return " ".join(str(getattr(outage, "orig", outage)).split())
