"""The server's configuration, from the environment."""

import ipaddress
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from platformdirs import user_data_path


@dataclass(frozen=True)
class Config:
    database_url: str = field(repr=False)
    slots: int
    api_keys: tuple[str, ...] = field(default=(), repr=False)
    dask_scheduler: str | None = None

    @classmethod
    def from_environment(cls, slots: int | None = None) -> Self:
        data_dir = Path(os.environ.get("ROIDS_DATA_DIR") or user_data_path("roids", False))
        data_dir = data_dir.expanduser().absolute()
        url = os.environ.get("ROIDS_DATABASE_URL") or f"sqlite:///{data_dir / 'roids.db'}"
        keys = (key.strip() for key in os.environ.get("ROIDS_API_KEYS", "").split(","))
        scheduler = os.environ.get("ROIDS_DASK_SCHEDULER") or None
        if slots is None:
            slots = 0 if scheduler else _usable_cores()
        return cls(url, slots, tuple(filter(None, keys)), scheduler)


def is_loopback(host: str) -> bool:
    """Judged by its spelling alone: what a name resolves to can change."""
    if host.lower() in ("127.0.0.1", "localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
