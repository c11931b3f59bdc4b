"""Transactions, and all else in which SQLite and PostgreSQL differ."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import cast

from sqlalchemy import URL, Connection, Insert, Table, make_url, text
from sqlalchemy.dialects.sqlite import insert as sqlite_insert
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from roids_service.errors import StartupError, UnavailableError
from roids_service.store.database import postgres, sqlite
from roids_service.store.database.space import Space, make_shrinkable, without_checkpoints

# What a database raises while it is busy or out of reach.
OUTAGES = (OperationalError, PoolTimeoutError)

_ENGINES = {"sqlite": sqlite.engines, "postgresql": postgres.engines, "postgres": postgres.engines}
_POSTGRES_NOW = text("SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) AS double precision)")
_GIVE_WAY_SECONDS = 0.001

_log = logging.getLogger(__name__)


class Database:
    """A SQLite or PostgreSQL database, which threads may share."""

    def __init__(self, url: str) -> None:
        self.url = parsed_url(url)
        kind = self.url.get_backend_name()
        self.is_sqlite = kind == "sqlite"
        with _opening():
            self._writers, self._readers = _ENGINES[kind](self.url)
        self._space = Space(Path(self.url.database or "")) if self.is_sqlite else None

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Around a server's first use. Even on a full disk it starts, so that users can delete."""
        if self._space and self._space.is_short():
            self._space.release_reserve()
        yield
        if self._space:
            with self._writers.connect() as connection:
                make_shrinkable(_driver(connection))
            self._space.keep_reserve()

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

    @contextmanager
    def deletion(self) -> Iterator[Connection]:
        """A transaction that works on a full disk too, and then gives the freed space back."""
        if (space := self._space) is None:
            with self.write() as connection:
                yield connection
            return
        try:
            with self._writers.connect() as connection:
                if is_short := space.is_short():
                    space.release_reserve()
                with without_checkpoints(_driver(connection)), connection.begin():
                    sqlite.begin_write(connection, flush=True)
                    yield connection
                # No other writer may take the room that this needs.
                if is_short:
                    _shrink(space, lambda: nullcontext(connection))
            if not is_short:
                _shrink(space, self._writers.connect)
        finally:
            space.keep_reserve()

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


def parsed_url(text: str) -> URL:
    """Raises StartupError."""
    with _opening():
        url = make_url(postgres.with_hosts_in_query(text))
        if url.get_backend_name() not in _ENGINES:
            raise ArgumentError("its URL must start with sqlite:/// or postgresql://")
    return url


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except (ArgumentError, ImportError, OSError, ValueError) as error:
        raise StartupError(
            f"The database can't be opened: {error}. Check ROIDS_DATA_DIR and ROIDS_DATABASE_URL."
        ) from error


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _shrink(space: Space, writer: Callable[[], AbstractContextManager[Connection]]) -> None:
    """In steps, between which others can write. The deletion stands even if this fails."""
    has_shrunk = False
    try:
        while True:
            with writer() as connection:
                if not space.shrink(_driver(connection)):
                    if has_shrunk:
                        space.empty_log(_driver(connection))
                    return
            has_shrunk = True
            time.sleep(_GIVE_WAY_SECONDS)
    except (sqlite3.OperationalError, *OUTAGES) as error:
        _log.warning("database cannot shrink", extra={"cause": cause_of(error)})


def reported(outage: Exception) -> UnavailableError:
    """Log an outage, and give the error to answer with."""
    _log.error("database unavailable", extra={"cause": cause_of(outage)})
    return UnavailableError(*explained(outage))


def explained(outage: Exception) -> tuple[str, str]:
    """The code and the detail of the problem that a caller is told."""
    error = getattr(outage, "orig", outage)
    # SQLite's names are refined by a suffix. The others are PostgreSQL's SQLSTATEs.
    kind = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""
    if kind in ("SQLITE_FULL", "53100"):
        return "disk_full", (
            "The database's disk is full, and this request was not stored. Delete sessions, runs "
            "or data sets, or free space on the server, and repeat the request."
        )
    if kind.startswith("SQLITE_IOERR"):
        state = "can't use its disk, which may be full, over a quota or failing"
    elif kind.startswith(("SQLITE_READONLY", "25006")) or "is read-only" in str(error):
        state = "is read-only, as during a failover"
    else:
        state = "is busy or out of reach"
    return "database_unavailable", f"The database {state}. Repeat the request."


def cause_of(outage: Exception) -> str:
    """The driver's own words, without the statement and its parameters."""
    return " ".join(str(getattr(outage, "orig", outage)).split())
