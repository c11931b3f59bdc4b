"""A pickled session's state: plain values and arrays, which stay readable when classes move."""

from dataclasses import fields
from typing import Any

from roids.errors import InvalidInputError
from roids.sampling.records.memory import MemoryStorage
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import Receipt, Update
from roids.sampling.settings import SessionSettings
from roids.sampling.values.matrix import identified

FORMAT = 3
_PLAN = [field.name for field in fields(Plan)]


def state_of(storage: MemoryStorage) -> dict[str, Any]:
    plan = {name: getattr(storage.plan, name) for name in _PLAN}
    return {
        **vars(storage),
        "format": FORMAT,
        "plan": {**plan, "settings": dict(vars(storage.plan.settings))},
        "log": [(*each[:-2], tuple(each.receipt), each.is_kept) for each in storage.log],
    }


def storage_of(state: dict[str, Any]) -> MemoryStorage:
    if "format" not in state:
        state = _from_format_1(state)
    if state["format"] > FORMAT:
        raise InvalidInputError(
            "invalid_request", "This session was pickled by a later release. Upgrade roids."
        )
    if state["format"] == 2:
        log = [_from_format_2(*each) for each in state["refreshes"]]
    else:
        log = [Update._make([*each, Receipt(*last), kept]) for *each, last, kept in state["log"]]
    plan = {name: value for name, value in state["plan"].items() if name in _PLAN}
    stand_in = {"method": "rds"} if plan.get("own_sampler") else {}
    settings = SessionSettings.stored(plan["settings"] | stand_in)
    plan["settings"] = settings.model_copy(update={"method": plan["settings"]["method"]})
    others = (state[name] for name in ("kept", "exclusions", "served", "latest_generation"))
    return MemoryStorage(Plan(**plan), log, *others)


def _from_format_2(at: int, digest: str, is_kept: bool, base: int | None, told: Any) -> Update:
    """It has at most one update for each generation, which is also its number."""
    if base is None:
        return Update(at, at, at, digest, at, refreshed_at=at, is_kept=is_kept)
    return Update(at, at, at + 1, digest, base, None, at, Receipt(*told), is_kept)


def _from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    refreshes = {old.generation: old for old in state["_refreshes"]}
    kept = {at: {"errors": old.matrix} for at, old in refreshes.items() if old.matrix is not None}
    digests = {at: identified(each["errors"])[1] for at, each in kept.items()}
    return {
        "format": 2,
        "plan": {**state, "settings": vars(state["settings"])},
        "refreshes": [
            (at, digests.get(at, old.digest.hex()), at in kept, None, None)
            for at, old in refreshes.items()
        ],
        "kept": kept,
        "exclusions": {at: old.excluded for at, old in refreshes.items()},
        "served": state["_served"],
        "latest_generation": max(state["_served"], default=None),
    }
