"""The server's configuration, from the environment."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_data_path


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Config:
    database_url: str
    slots: int

    @classmethod
    def from_environment(cls, slots: int | None = None) -> Self:
        data_dir = Path(os.environ.get("ROIDS_DATA_DIR") or user_data_path("roids", False))
        data_dir = data_dir.expanduser().absolute()
        url = os.environ.get("ROIDS_DATABASE_URL") or f"sqlite:///{data_dir / 'roids.db'}"
        return cls(url, _usable_cores() if slots is None else slots)
