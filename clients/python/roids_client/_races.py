"""A race's loop, which keeps the known cells on this side."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from roids_client._calls import post_errors
from roids_client._flow import Evaluate, Flow, fetch
from roids_client.options import Errors, RaceOptions
from roids_wire.races import RaceReply


def step(known: Errors, options: RaceOptions) -> Flow[RaceReply]:
    return fetch(post_errors("/race", known, options), RaceReply)


def best(
    measure: Callable[[Any, Any], Any],
    shape: tuple[Any, Any],
    known: Errors | None,
    options: RaceOptions,
) -> Flow[RaceReply]:
    turn = -1 if options.get("layout") == "cases_by_individuals" else 1
    if known is None and None in shape:
        raise ValueError("Give n_members and n_cases, or known.")
    if known is None:
        matrix = np.ma.masked_array(np.zeros(shape[::turn]), True)
    else:
        matrix = _matrix(known, shape[::turn], "known")
    n_known, base = int(matrix.count()), options.get("index_base") or 0
    if (budget := options.get("budget")) is not None:
        options["budget"] = budget + n_known
    if options.get("seed") is None:
        options["seed"] = secrets.randbelow(2**31)
    while (reply := (yield from step(matrix, options))).measure:
        block = np.array(reply.measure.members), np.array(reply.measure.cases)
        values = yield Evaluate(partial(measure, *block))
        places = [each - base for each in block[::turn]]
        # A cell that was asked for and has no value failed. It is not asked for again.
        matrix[np.ix_(*places)] = _matrix(values, [*map(len, places)], "measure").filled(np.nan)
    reply.evaluations -= n_known
    return reply


def _matrix(values: Any, shape: Any, name: str) -> Any:
    """A masked copy. None in `shape` allows any length."""
    cells = np.ma.masked_array(values, dtype=object, copy=True)
    if cells.ndim != 2 or any(a not in (None, b) for a, b in zip(shape, cells.shape, strict=True)):
        raise ValueError(f"{name} gave the shape {cells.shape}, and not {tuple(shape)}.")
    is_gap = np.ma.getmaskarray(cells) | np.vectorize(lambda c: c is np.ma.masked)(cells.data)
    return np.ma.masked_array(np.where(is_gap, 0, cells.data).astype(np.float64), is_gap)
