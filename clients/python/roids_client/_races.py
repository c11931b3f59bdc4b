"""A race's loop, which keeps the known cells on this side, as three lists."""

import secrets
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from roids_client._calls import given, post_errors
from roids_client._flow import Evaluate, Flow, fetch
from roids_wire.races import RaceReply

_LISTS = ("members", "cases", "values")


def step(known: Any, options: Mapping[str, Any]) -> Flow[RaceReply]:
    is_shaped = options.get("n_members") or options.get("n_cases")
    if isinstance(known, Mapping):
        known, options = None, {**known, **options}
    elif known is not None and not (is_shaped or np.ma.is_masked(known)):
        return fetch(post_errors("/race", known, options), RaceReply)
    sent = {**options} if known is None else {**options, **_listed(known, options)}
    if _are_booleans(sent.get("values")):
        sent = _with_bounds(sent)
    try:
        cells = np.array([sent[name] for name in _LISTS], np.float64).T
    except (KeyError, TypeError, ValueError):  # Sent as they are, the server names their fault.
        cells = np.empty(0)
    if cells.ndim != 2 or not len(cells) or not sent.get("n_members"):
        return fetch(post_errors("/race", None, sent), RaceReply)
    return fetch(post_errors("/race", cells, sent | dict.fromkeys(_LISTS)), RaceReply)


def best(
    measure: Callable[[Any, Any], Any],
    shape: tuple[Any, Any],
    known: Any,
    options: Mapping[str, Any],
) -> Flow[RaceReply]:
    if known is None and None in shape:
        raise ValueError(f"Give n_members{'' if shape[1] else ' and n_cases'}, or known.")
    stated = given({"n_members": shape[0], "n_cases": shape[1]})
    if known is None or isinstance(known, Mapping):
        cells = {**dict.fromkeys(_LISTS, ()), **(known or {}), **stated}
    else:
        cells = _listed(known, {**options, **stated})
    settings: dict[str, Any] = {
        name: [*each] if hasattr(each, "__next__") else each for name, each in options.items()
    }
    if settings.get("seed") is None:
        settings["seed"] = secrets.randbelow(2**31)
    n_free, free = 0, 0.0
    if len(cells["values"]):
        start = yield from step(None, settings | cells | {"budget": None})
        n_free, free = start.evaluations, start.cost
    if settings.get("budget") is not None:
        settings["budget"] += free
    has_bounds = n_free and _are_booleans(cells["values"])
    cells["values"] = values = np.asarray(cells["values"], np.float64)
    is_boolean = bool(np.isin(values[~np.isnan(values)], (0, 1)).all())
    request = _with_bounds(settings) if has_bounds else settings
    while (reply := (yield from step(None, request | cells))).measure:
        members, cases = np.array(reply.measure.members), np.array(reply.measure.cases)
        try:
            sent = yield Evaluate(partial(measure, members, cases))
            block = _matrix(sent, (len(members), len(cases)), settings, "measure")
        except BaseException as error:
            vars(error)["known"] = cells
            error.add_note(
                f"To go on from the race's {len(cells['values'])} cells, pass this exception's "
                f"`known` as known, and seed={settings['seed']!r}."
            )
            raise
        is_boolean = is_boolean and _are_booleans(sent)
        request = _with_bounds(settings) if is_boolean else settings
        # A cell that was asked for and has no value failed. It is not asked for again.
        new = members.repeat(len(cases)), np.tile(cases, len(members)), block.filled(np.nan)
        cells |= {name: np.append(cells[name], a) for name, a in zip(_LISTS, new, strict=True)}
    for notice in reply.warnings:
        if notice.code == "no_usable_errors":
            warnings.warn(notice.detail, stacklevel=4)
    reply.evaluations, reply.cost = reply.evaluations - n_free, reply.cost - free
    return reply


def _listed(known: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    matrix = _matrix(known, (options.get("n_members"), options.get("n_cases")), options, "known")
    members, cases = np.nonzero(~np.ma.getmaskarray(matrix))
    base = options.get("index_base") or 0
    values = matrix.data[members, cases]
    if _are_booleans(known) and not np.isnan(values).any():
        values = values.astype(np.bool_)
    lists = members + base, cases + base, values
    return dict(zip((*_LISTS, "n_members", "n_cases"), (*lists, *matrix.shape), strict=True))


def _matrix(values: Any, shape: tuple[Any, Any], options: Mapping[str, Any], name: str) -> Any:
    """Masked, as (members, cases). None in `shape` allows any length."""
    turn = -1 if options.get("layout") == "cases_by_individuals" else 1
    cells: Any = np.ma.masked_array(values, dtype=None if hasattr(values, "dtype") else object)
    wanted = shape[::turn]
    if cells.ndim != 2 or any(a not in (None, b) for a, b in zip(wanted, cells.shape, strict=True)):
        raise ValueError(f"{name} gave the shape {cells.shape}, and not {wanted}.")
    if cells.dtype == object:
        is_gap = np.ma.getmaskarray(cells) | np.vectorize(lambda c: c is np.ma.masked)(cells.data)
        cells = np.ma.masked_array(np.where(is_gap, 0, cells.data), is_gap)
    cells = cells.astype(np.float64, copy=False)
    return cells.T if turn < 0 else cells


def _with_bounds(options: Mapping[str, Any]) -> dict[str, Any]:
    ends = {name: options.get(name) for name in ("lowest", "highest")}
    return {**options, **{n: i if v is None else v for i, (n, v) in enumerate(ends.items())}}


def _are_booleans(values: Any) -> bool:
    if isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.object_:
        return all(each is None or each is np.ma.masked or _are_booleans(each) for each in values)
    return np.asarray(values).dtype == np.bool_
