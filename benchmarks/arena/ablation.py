"""What each part of `adaptive` gains, on the development problems of a host where it should."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from benchmarks.arena.conditions import CONDITIONS
from benchmarks.arena.contest import Entry, contest
from benchmarks.arena.hosts import regression, tables
from benchmarks.arena.results import code_digest, with_interval
from benchmarks.kept import kept, on_all_cores
from benchmarks.measure import table
from roids.sampling.fitness import Line

_METHOD = "roids.sampling.samplers.adaptive"
_GP, _SQUARES = "tree GP, tournaments", "5% outliers, told as squares"
_FIXED_SIZE, _NONE_LARGE = {f"{_METHOD}.method._STEP": 0}, {f"{_METHOD}.design._LARGE": np.inf}


class Part(NamedTuple):
    host: tuple[str, str]
    n_seeds: int
    settings: Mapping[str, Any] = {}
    patches: Mapping[str, Any] = {}  # That take the part out.
    left_out: tuple[str, ...] = ()
    takes_plain_mean: bool = False
    is_gross: bool = False  # Whether the outliers are ten times as far off.


_PARTS = {
    "drawing by spread": Part(("pycma", "log-losses"), 6, {}, {f"{_METHOD}.design._FLOOR": 1e9}),
    "the line from easy to hard": Part(
        ("pyribs", "probabilities"),
        8,
        patches={
            "roids.sampling.samplers.survey.lined_up": lambda levels, stream: np.random.default_rng(
                stream
            ).permutation(len(levels))
        },
    ),
    "the size by reliability": Part(("pycma", "passes"), 6, patches=_FIXED_SIZE),
    "the same, on a smooth loss": Part(("pycma", "log-losses"), 6, patches=_FIXED_SIZE),
    "the same, in a GA": Part(("pymoo", "log-losses"), 4, patches=_FIXED_SIZE),
    "the least size by the population's": Part(
        ("pyribs", "residuals"), 8, patches={f"{_METHOD}.method._LEAST_EVALUATIONS": 0}
    ),
    "the running level and shrinking": Part(
        ("pymoo", "log-losses"),
        4,
        patches={"roids.sampling.driver.telling.levelled": lambda *_: (None, Line())},
    ),
    "neighbours and leaning": Part((_GP, "5% outliers"), 4, {"measure_rate": 0}),
    "excluding, by neighbours": Part((_GP, "5% outliers"), 4, {"outlier_rate": 0}, is_gross=True),
    "excluding, without signs": Part((_GP, _SQUARES), 4, {"outlier_rate": 0}, is_gross=True),
    "marking large losses down": Part((_GP, _SQUARES), 4, {}, _NONE_LARGE, takes_plain_mean=True),
    "the same, with gross outliers": Part(
        (_GP, _SQUARES), 6, patches=_NONE_LARGE, takes_plain_mean=True, is_gross=True
    ),
    "failed cases under lexicase": Part(
        ("stack programs, lexicase", "passes"), 24, left_out=("selection",)
    ),
    "cheap cases": Part(("pycma tunes CaDiCaL", "its own work"), 48, left_out=("costs",)),
}


def run() -> str:
    rows = []
    for name, part in _PARTS.items():
        problems = _condition(part).development
        runs = product([name], (False, True), problems, range(part.n_seeds))
        losses = np.reshape(
            on_all_cores(_losses, *zip(*runs, strict=True)), (2, len(problems), -1, 2)
        )
        host = ", ".join(part.host) + ", ten times as far off" * part.is_gross
        logs = np.log(losses[1] / losses[0]).transpose(2, 0, 1)
        rows.append(
            [name, host + ", the plain mean" * part.takes_plain_mean, *map(with_interval, logs)]
        )
    return table(["without", "host", "at a tenth of the budget", "at its end"], rows)


def _condition(part: Part) -> Any:
    return next(each for each in CONDITIONS if each[:2] == part.host)


def _losses(name: str, is_without: bool, problem: str, seed: int) -> list[float]:
    part = _PARTS[name]
    own = part if is_without else part._replace(settings={}, patches={}, left_out=())

    def play() -> list[float]:
        with ExitStack() as stack:
            for target, value in own.patches.items():
                stack.enter_context(mock.patch(target, value))
            if part.is_gross:
                stack.enter_context(mock.patch.object(regression, "table_of", _with_gross_outliers))
            entry = Entry(
                {"method": "adaptive", **own.settings}, own.takes_plain_mean, own.left_out
            )
            return list(contest(_condition(part).host(problem, seed), entry, seed)[:2])

    which = name if is_without else (part.host, part.takes_plain_mean, part.is_gross)
    return kept(f"{code_digest(True)} ablation {which} {problem} {seed}", play)


def _with_gross_outliers(name: str, outliers: float, seed: int, most_cases: int) -> Any:
    clean, dirty = (tables.table_of(name, each, seed, most_cases) for each in (0.0, outliers))
    return replace(clean, y=clean.y + 10 * (dirty.y - clean.y))
