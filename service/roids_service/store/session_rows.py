"""A session's own row, and how its lists of cases are packed."""

import functools
import json
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from roids.sampling.order import Indices
from roids.sampling.settings import SessionSettings
from roids.sampling.storage import Plan
from roids_service.store.listing import owned
from roids_service.store.schema import sessions


@dataclass(frozen=True)
class StoredSession:
    id: str
    name: str | None
    n_cases: int
    population_size: int
    first_generation: int
    keep_refreshes: int | None
    settings: str
    created_at: float
    latest_generation: int | None = None
    latest_refresh: int | None = None
    revision: int = 0

    @property
    def plan(self) -> Plan:
        shape = (self.n_cases, self.population_size, self.first_generation, self.keep_refreshes)
        return _plan(self.settings, *shape)


SESSION = select(*(sessions.c[field.name] for field in fields(StoredSession))).where(
    owned(sessions)
)


def packed(indices: Indices) -> bytes:
    return indices.astype("<u4").tobytes()


def unpacked(content: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(content, "<u4")


@functools.lru_cache(maxsize=4096)
def _plan(settings: str, n_cases: int, population_size: int, first: int, keep: int | None) -> Plan:
    return Plan(
        n_cases=n_cases,
        population_size=population_size,
        first_generation=first,
        keep_refreshes=keep,
        settings=SessionSettings.parse(json.loads(settings)),
    )
