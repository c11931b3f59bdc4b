"""The server's configuration, from the environment."""

import ipaddress
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote

from platformdirs import user_data_path

from roids_service.users import SHARED

_USER = re.compile(r"[\w.@-]{1,64}")


@dataclass(frozen=True)
class Config:
    database_url: str = field(repr=False)
    slots: int
    users_by_key: Mapping[str, str] = field(default_factory=dict, repr=False)
    dask_scheduler: str | None = None
    cores: int = 1

    @classmethod
    def from_environment(cls, slots: int | None = None) -> Self:
        """Raises StartupError."""
        data_dir = Path(os.environ.get("ROIDS_DATA_DIR") or user_data_path("roids", False))
        url = os.environ.get("ROIDS_DATABASE_URL") or sqlite_url(data_dir / "roids.db")
        scheduler = os.environ.get("ROIDS_DASK_SCHEDULER") or None
        cores = usable_cores()
        if slots is None:
            slots = 0 if scheduler else cores
        return cls(url, slots, _users_by_key(), scheduler, cores)


def sqlite_url(file: Path) -> str:
    return f"sqlite:///{quote(str(file.expanduser().absolute()), safe='/:')}"


def is_loopback(host: str) -> bool:
    """Judged by its spelling alone: what a name resolves to can change."""
    if host.lower() in ("127.0.0.1", "localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def usable_cores() -> int:
    """Within the process's affinity and its container's CPU quota."""
    from joblib import cpu_count

    return int(cpu_count())


def _users_by_key() -> dict[str, str]:
    from roids_service.errors import StartupError  # It brings NumPy, which `roids --help` spares.

    users = dict.fromkeys(_entries("ROIDS_API_KEYS"), SHARED)
    for place, entry in enumerate(_entries("ROIDS_USERS"), 1):
        name, _, key = (part.strip() for part in entry.partition(":"))
        # A message never quotes an entry, which may be a key alone.
        if not key or not _USER.fullmatch(name):
            raise StartupError(
                f"Entry {place} of ROIDS_USERS is not NAME:KEY. Write it as in ada:KEY1,bo:KEY2, "
                "with names of up to 64 letters, digits and . _ @ -."
            )
        if users.setdefault(key, name) != name:
            raise StartupError(
                f"Entry {place} of ROIDS_USERS has a key that another user or ROIDS_API_KEYS has "
                "too. Give each user keys of their own."
            )
    return users


def _entries(variable: str) -> Iterator[str]:
    return filter(None, (entry.strip() for entry in os.environ.get(variable, "").split(",")))
