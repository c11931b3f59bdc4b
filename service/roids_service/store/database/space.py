"""Giving a SQLite file's unused space back to the disk.

Deleting needs some room too, in the write-ahead log. A spare file holds that room in reserve.
"""

import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_RESERVE_BYTES = 8 * 2**20
_PAGES_PER_STEP = 256
_INCREMENTAL = 2

_log = logging.getLogger(__name__)


class Space:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._reserve = file.with_name(f"{file.name}-reserve")

    def is_short(self) -> bool:
        return shutil.disk_usage(self._file.parent).free < _RESERVE_BYTES

    def release_reserve(self) -> None:
        with suppress(OSError):
            self._reserve.unlink()

    def keep_reserve(self) -> None:
        with suppress(OSError):  # Whoever fills the disk meanwhile finds that out by themselves.
            if not self._reserve.exists() and not self.is_short():
                # Random, because some file systems store zeros in no space.
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))

    def shrink(self, connection: sqlite3.Connection) -> bool:
        """Take one short step, outside any transaction. False once there is no more to gain."""
        n_free = _number(connection, "freelist_count")
        if n_free < _PAGES_PER_STEP // 4 or _number(connection, "auto_vacuum") != _INCREMENTAL:
            return False
        with _setting(connection, "synchronous", 1), without_checkpoints(connection):
            connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_PER_STEP})")
        size = _number(connection, "page_count") * _number(connection, "page_size")
        # Pages that are still only in the log would make the file grow, and use up the reserve.
        if size <= self._file.stat().st_size or not self.is_short():
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
        return True

    def empty_log(self, connection: sqlite3.Connection) -> None:
        # Writers wait while this waits for readers, and a backup reads for minutes.
        with _setting(connection, "busy_timeout", 50):
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def make_shrinkable(connection: sqlite3.Connection) -> None:
    """This writes the file anew, once. If that fails, its space is still used again within it."""
    if _number(connection, "auto_vacuum") != _INCREMENTAL:
        try:
            connection.executescript(f"PRAGMA auto_vacuum = {_INCREMENTAL}; VACUUM")
        except sqlite3.OperationalError as error:
            _log.warning("database cannot shrink", extra={"cause": str(error)})


@contextmanager
def without_checkpoints(connection: sqlite3.Connection) -> Iterator[None]:
    with _setting(connection, "wal_autocheckpoint", 0):
        yield


@contextmanager
def _setting(connection: sqlite3.Connection, pragma: str, value: int) -> Iterator[None]:
    before = _number(connection, pragma)
    connection.execute(f"PRAGMA {pragma} = {value}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA {pragma} = {before}")


def _number(connection: sqlite3.Connection, pragma: str) -> int:
    return int(connection.execute(f"PRAGMA {pragma}").fetchone()[0])
