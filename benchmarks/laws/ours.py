"""A default run on a table drawn from a law."""

import functools
import time
from typing import NamedTuple

from benchmarks.kept import engine_digest, kept
from benchmarks.laws.problems import Law, is_close, values_of
from roids.data.split import split
from roids.data.table import Table
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids.warmup import warm_preset

_warm_once = functools.cache(warm_preset)


class Attempt(NamedTuple):
    formula: str
    is_close: bool
    is_matched: bool
    seconds: float
    # Of the rows with gross errors:
    n_listed: int = 0
    n_rightly_listed: int = 0
    n_gross: int = 0


def kept_attempt(law: Law, seed: int, is_noisy: bool) -> Attempt:
    key = f"{engine_digest()} {law} {seed} {is_noisy}"
    return Attempt(*kept(key, lambda: attempt(law, seed, is_noisy)))


def attempt(law: Law, seed: int, is_noisy: bool) -> Attempt:
    _warm_once("robust")
    draw = law.draw(seed, is_noisy)
    started = time.process_time()
    data = split(Table.from_arrays(draw.X, draw.y), seed)
    result = advance(data, resolve_settings(data, seed=seed), None).result
    seconds = time.process_time() - started
    assert result is not None
    close = is_close(values_of(result.formula, draw.fresh_X), draw, is_noisy)
    listed = {suspect.row for suspect in result.outliers}
    counts = len(listed), len(listed & draw.gross_rows), len(draw.gross_rows)
    return Attempt(result.formula, close, close and law.is_short(result.formula), seconds, *counts)
