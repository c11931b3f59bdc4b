"""A session's own row, and how its lists of cases and its states are packed."""

import hashlib
import io
import json
import threading
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from roids.sampling.order import Indices
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import OvertakenError
from roids.sampling.samplers.method import State
from roids.sampling.settings import SessionSettings
from roids_service.store.listing import owned
from roids_service.store.schema import sessions

_CACHED_PLAN_TEXT, _LEAST_PLAN_TEXT = 2**25, 2**13  # Plans are weighed by their length as JSON.

_plans: LRUCache[tuple[Any, ...], tuple[Plan, int]] = LRUCache(
    _CACHED_PLAN_TEXT, lambda kept: kept[1]
)
_lock = threading.Lock()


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
    # With a digest of the strata and costs, which are too long to read at every call.
    growth: str | None = None

    @property
    def plan(self) -> Plan:
        """Without its strata and costs."""
        key = (*self._shape, self.settings, self.growth)
        return _recalled(key) or _remembered(key, self._parsed())

    def whole_plan(self, connection: Connection) -> Plan:
        digest = self.growth and json.loads(self.growth)["strata"]
        if not digest:
            return self.plan
        key = (*self._shape, self.settings, self.growth, digest)
        if plan := _recalled(key):
            return plan
        query = select(sessions.c.strata, sessions.c.costs).where(sessions.c.id == self.id)
        labels, prices = connection.execute(query).first() or (None, None)
        if _digest_of(labels, prices) != digest:
            raise OvertakenError
        costs = prices and json.loads(prices)
        plan = replace(
            self.plan,
            strata=labels and tuple(json.loads(labels)),
            costs=np.array(costs) if isinstance(costs, list) else costs,
        )
        return _remembered(key, plan, len(labels or "") + len(prices or ""))

    @property
    def _shape(self) -> tuple[int, int | None, int, int | None]:
        population_size = self.population_size or None
        return self.n_cases, population_size, self.first_generation, self.keep_refreshes

    def _parsed(self) -> Plan:
        steps = json.loads(self.growth)["steps"] if self.growth else ()
        settings = SessionSettings.stored(json.loads(self.settings))
        return Plan(*self._shape, settings, tuple((start, n_cases) for start, n_cases in steps))


SESSION = select(*(sessions.c[field.name] for field in fields(StoredSession))).where(
    owned(sessions)
)


def packed(indices: Indices) -> bytes:
    return indices.astype("<u4").tobytes()


def unpacked(content: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(content, "<u4")


def plan_columns(plan: Plan) -> dict[str, str | None]:
    """What growing can change."""
    labels = None if plan.strata is None else json.dumps(plan.strata)
    prices = None if plan.costs is None else json.dumps(plan.costs, default=np.ndarray.tolist)
    growth = {"steps": plan.growth, "strata": _digest_of(labels, prices)}
    steps = json.dumps(growth) if any(growth.values()) else None
    return {"growth": steps, "strata": labels, "costs": prices}


def packed_state(state: State) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **state)
    return file.getvalue()


def unpacked_state(content: bytes) -> State:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return dict(arrays)


def _digest_of(*lists: str | None) -> str | None:
    return hashlib.sha256("".join(filter(None, lists)).encode()).hexdigest() if any(lists) else None


def _recalled(key: tuple[Any, ...]) -> Plan | None:
    with _lock:
        return _plans.get(key, (None, 0))[0]


def _remembered(key: tuple[Any, ...], plan: Plan, n_label_bytes: int = 0) -> Plan:
    size = _LEAST_PLAN_TEXT + n_label_bytes + sum(len(str(part)) for part in key)
    with _lock:
        _plans[key] = plan, min(size, _CACHED_PLAN_TEXT)
    return plan
