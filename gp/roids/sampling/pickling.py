"""A pickled session's state: plain values and arrays, which stay readable when classes move."""

from dataclasses import astuple
from typing import Any

from roids.errors import InvalidInputError
from roids.sampling.matrix import identified
from roids.sampling.memory import MemoryStorage
from roids.sampling.storage import Plan, Refresh

FORMAT = 2


def state_of(storage: MemoryStorage) -> dict[str, Any]:
    return {
        **vars(storage),
        "format": FORMAT,
        "plan": storage.plan.model_dump(),
        "refreshes": [astuple(refresh) for refresh in storage.refreshes],
    }


def storage_of(state: dict[str, Any]) -> MemoryStorage:
    if "format" not in state:
        return _from_first_format(state)
    if state["format"] > FORMAT:
        raise InvalidInputError(
            "invalid_request", "This session was pickled by a later release. Upgrade roids."
        )
    return MemoryStorage(
        Plan.parse(state["plan"]),
        [Refresh(*fields) for fields in state["refreshes"]],
        *(state[name] for name in ("lessons", "exclusions", "served", "latest_generation")),
    )


def _from_first_format(state: dict[str, Any]) -> MemoryStorage:
    shape = {name: state[name] for name in Plan.model_fields.keys() & state.keys()}
    storage = MemoryStorage(
        Plan.parse({**shape, "settings": vars(state["settings"])}),
        served=state["_served"],
        latest_generation=max(state["_served"], default=None),
    )
    for old in state["_refreshes"]:
        is_kept = old.matrix is not None
        digest = identified(old.matrix)[1] if is_kept else old.digest.hex()
        storage.refreshes.append(Refresh(old.generation, digest, is_kept))
        storage.exclusions[old.generation] = old.excluded
        if is_kept:
            storage.lessons[old.generation] = {"errors": old.matrix}
    return storage
