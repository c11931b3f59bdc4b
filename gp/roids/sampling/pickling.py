"""A pickled session's state: plain values and arrays, which stay readable when classes move."""

from dataclasses import fields
from typing import Any

from roids.errors import InvalidInputError
from roids.sampling.matrix import identified
from roids.sampling.memory import MemoryStorage
from roids.sampling.plan import Plan
from roids.sampling.settings import SessionSettings
from roids.sampling.storage import Refresh, Told

FORMAT = 2
_PLAN = [field.name for field in fields(Plan)]


def state_of(storage: MemoryStorage) -> dict[str, Any]:
    plan = {name: getattr(storage.plan, name) for name in _PLAN}
    return {
        **vars(storage),
        "format": FORMAT,
        "plan": {**plan, "settings": storage.plan.settings.model_dump()},
        "refreshes": [
            (each.generation, each.digest, each.is_kept, each.base, each.told and tuple(each.told))
            for each in storage.refreshes
        ],
    }


def storage_of(state: dict[str, Any]) -> MemoryStorage:
    if "format" not in state:
        return _from_first_format(state)
    if state["format"] > FORMAT:
        raise InvalidInputError(
            "invalid_request", "This session was pickled by a later release. Upgrade roids."
        )
    return MemoryStorage(
        _plan_of(state["plan"], state["plan"]["settings"]),
        [
            Refresh(generation, digest, is_kept, base, told and Told(*told))
            for generation, digest, is_kept, base, told in state["refreshes"]
        ],
        *(state[name] for name in ("kept", "exclusions", "served", "latest_generation")),
    )


def _plan_of(values: dict[str, Any], settings: dict[str, Any]) -> Plan:
    shape = {name: values[name] for name in _PLAN if name in values and name != "settings"}
    return Plan(**shape, settings=SessionSettings.parse(settings))


def _from_first_format(state: dict[str, Any]) -> MemoryStorage:
    storage = MemoryStorage(
        _plan_of(state, vars(state["settings"])),
        served=state["_served"],
        latest_generation=max(state["_served"], default=None),
    )
    for old in state["_refreshes"]:
        is_kept = old.matrix is not None
        digest = identified(old.matrix)[1] if is_kept else old.digest.hex()
        storage.refreshes.append(Refresh(old.generation, digest, is_kept))
        storage.exclusions[old.generation] = old.excluded
        if is_kept:
            storage.kept[old.generation] = {"errors": old.matrix}
    return storage
