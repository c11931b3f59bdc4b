"""A pickled session's state: plain values and arrays, which stay readable when classes move."""

import io
import json
import math
import zlib
from collections.abc import Iterable
from dataclasses import fields
from itertools import accumulate
from typing import Any

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.records import earlier
from roids.sampling.records.memory import MemoryStorage
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import Receipt, Stored, Update
from roids.sampling.samplers.method import Draw, State
from roids.sampling.settings import SessionSettings
from roids.sampling.values.matrix import identified

FORMAT = 4
_PLAN = [field.name for field in fields(Plan)]

Packed = tuple[bytes, bytes]


def state_of(storage: MemoryStorage) -> dict[str, Any]:
    plan = {name: getattr(storage.plan, name) for name in _PLAN}
    stored, kept = storage.stored, storage.kept
    narrow = np.min_scalar_type(storage.plan.latest_n_cases)
    draws = (
        {"cases": cases.astype(narrow)} | ({} if unequal is None else {"weights": unequal})
        for (cases, unequal), _, _ in stored.values()
    )
    return {
        "format": FORMAT,
        "plan": {**plan, "settings": dict(vars(storage.plan.settings))},
        "log": _columns((*each[:-2], each.is_kept, *each.receipt) for each in storage.log),
        "kept": list(kept.values()) if storage.plan.own_sampler else _packed(kept.values()),
        "exclusions": _packed({"cases": each} for each in storage.exclusions.values()),
        "listings": _columns((number,) for number in storage.exclusions),
        "subsets": _columns((at, *each[1:]) for at, each in stored.items()),
        "draws": _packed(draws),
        "latest_generation": storage.latest_generation,
    }


def storage_of(state: dict[str, Any]) -> MemoryStorage:
    if "format" not in state:
        state = _from_format_1(state)
    if state["format"] > FORMAT:
        raise InvalidInputError(
            "invalid_request", "This session was pickled by a later release. Upgrade roids."
        )
    given = {name: value for name, value in state["plan"].items() if name in _PLAN}
    stand_in = {"method": "rds"} if given.get("own_sampler") else {}
    settings = SessionSettings.stored(given["settings"] | stand_in)
    given["settings"] = settings.model_copy(update={"method": given["settings"]["method"]})
    plan = Plan(**given)
    if state["format"] < FORMAT:
        return _from_format_3(state, plan)
    log = [Update._make([*r[:7], Receipt(*r[8:]), r[7]]) for r in _rows(state["log"])]
    states = state["kept"] if plan.own_sampler else _unpacked(state["kept"])
    listings = zip(_rows(state["listings"]), _unpacked(state["exclusions"]), strict=True)
    subsets = zip(_rows(state["subsets"]), _unpacked(state["draws"]), strict=True)
    return MemoryStorage(
        plan,
        log,
        dict(zip((each.number for each in log if each.is_kept), states, strict=True)),
        {number: each["cases"] for (number,), each in listings},
        {
            at: Stored(Draw(each["cases"].astype(np.int64), each.get("weights")), *rest)
            for (at, *rest), each in subsets
        },
        state["latest_generation"],
    )


def _columns(rows: Iterable[tuple[Any, ...]]) -> bytes:
    """A column of integers is stored as its steps, most of which are the same."""
    columns = [
        {"steps": [b - a for a, b in zip((0, *each), each, strict=False)]}
        if set(map(type, each)) == {int}
        else each
        for each in zip(*rows, strict=True)
    ]
    return zlib.compress(json.dumps(columns).encode(), 1)


def _rows(content: bytes) -> list[tuple[Any, ...]]:
    columns = json.loads(zlib.decompress(content))
    whole = (accumulate(each["steps"]) if isinstance(each, dict) else each for each in columns)
    return list(zip(*whole, strict=True))


def _packed(states: Iterable[State]) -> Packed:
    """Pickle would spend more on each small array than its content takes."""
    states = list(states)
    shapes = [[(name, a.dtype.str, a.shape) for name, a in each.items()] for each in states]
    content = b"".join(array.tobytes() for each in states for array in each.values())
    return zlib.compress(json.dumps(shapes).encode(), 1), zlib.compress(content, 1)


def _unpacked(packed: Packed) -> list[State]:
    shapes, content = map(zlib.decompress, packed)
    file = io.BytesIO(content)

    def read(kind: str, shape: list[int]) -> Any:
        n_bytes = np.dtype(kind).itemsize * math.prod(shape)
        return np.frombuffer(file.read(n_bytes), kind).reshape(shape)

    return [{name: read(*form) for name, *form in each} for each in json.loads(shapes)]


def _from_format_3(state: dict[str, Any], plan: Plan) -> MemoryStorage:
    if state["format"] == 2:
        log = [_from_format_2(*each) for each in state["refreshes"]]
    else:
        log = [Update._make([*each, Receipt(*last), kept]) for *each, last, kept in state["log"]]
    kept = state["kept"]
    storage = MemoryStorage(plan, log, kept, state["exclusions"], {}, state["latest_generation"])
    for at, cases in state["served"].items():
        source = storage.view(at).update
        storage.stored[at] = Stored(Draw(cases.astype(np.int64)), source and source.base)
    if plan.settings.method == "adaptive" and log:
        offers, findings = earlier.carried_over(plan, log, kept.__getitem__, storage.stored)
        storage.stored |= offers
        # All that the method still reads of those states.
        for number, each in kept.items():
            kept[number] = {"excluded": each["excluded"]} if "excluded" in each else {}
        kept[log[-1].number] = findings
    return storage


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
