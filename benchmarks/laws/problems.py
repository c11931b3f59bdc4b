"""The laws, the tables drawn from them, and the rule for whether a formula matches one."""

import ast
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from benchmarks.inputs import input_file
from roids.data.encoding import Floats
from roids.data.split import frozen_generator

_DEGENERATE = ("B11", "III.15.12")  # Their ranges give 0/0, or mostly zeros.
SEED = 101  # Not used in development.
_ROWS, _FRESH_ROWS = 400, 1000
_NOISE, _GROSS_SHARE = 0.01, 0.05


class Range(NamedTuple):
    low: float
    high: float
    scale: str  # "uni", "log" or "int".
    has_both_signs: bool = False

    def draw(self, count: int, random: np.random.RandomState) -> Floats:
        if self.scale == "log":
            values = np.exp(random.uniform(np.log(self.low), np.log(self.high), count))
        else:
            values = random.uniform(self.low, self.high, count)
        signs = random.choice([-1, 1], count) if self.has_both_signs else 1
        return np.asarray(signs * (np.round(values) if self.scale == "int" else values))


class Draw(NamedTuple):
    X: Floats
    y: Floats
    gross_rows: set[int]
    fresh_X: Floats
    fresh_y: Floats


@dataclass(frozen=True)
class Law:
    name: str
    formula: str
    ranges: tuple[Range, ...]

    def draw(self, seed: int, is_noisy: bool) -> Draw:
        random = frozen_generator(f"law {self.name}", seed)
        X = np.column_stack([each.draw(50 * _FRESH_ROWS, random) for each in self.ranges])
        y = values_of(self.formula, X)
        X, y = X[np.isfinite(y)], y[np.isfinite(y)]
        seen, gross = (
            y[:_ROWS].copy(),
            random.permutation(_ROWS)[: int(_GROSS_SHARE * _ROWS) * is_noisy],
        )
        seen *= 1 + is_noisy * _NOISE * random.normal(size=_ROWS)
        seen[gross] *= (2 * 5 ** random.uniform(size=len(gross))) ** random.choice(
            [-1, 1], len(gross)
        )
        fresh = slice(_ROWS, _ROWS + _FRESH_ROWS)
        return Draw(X[:_ROWS], seen, set(gross.tolist()), X[fresh], y[fresh])

    def is_short(self, formula: str) -> bool:
        return size_of(formula) <= 1.5 * size_of(self.formula) + 4


def is_close(predicted: Floats, draw: Draw, is_noisy: bool) -> bool:
    with np.errstate(all="ignore"):
        allowed = (1e-2 if is_noisy else 1e-6) * np.abs(draw.fresh_y)
        return bool(np.mean(np.abs(predicted - draw.fresh_y) <= allowed) >= 0.9)


def values_of(formula: str, X: Floats, **more: Floats) -> Floats:
    names = {**vars(np), **more, **{f"x{column}": X[:, column] for column in range(X.shape[1])}}
    with np.errstate(all="ignore"):
        return np.broadcast_to(eval(formula, names), len(X))


def size_of(formula: str) -> int:
    """Numbers, variables, operators and functions as written. A sign is free."""
    nodes = ast.walk(ast.parse(formula))
    return sum(isinstance(node, ast.Constant | ast.Name | ast.BinOp) for node in nodes)


def law_sets() -> dict[str, list[Law]]:
    """Every other law of each source was used in development. The rest are only for the report."""
    sources = {"FastSRB": _fastsrb(), "other fields": _other_fields()}
    halves = {"report": 1, "development": 0}
    return {
        f"{name}, {half}": laws[first::2]
        for half, first in halves.items()
        for name, laws in sources.items()
    }


def _fastsrb() -> list[Law]:
    path = Path(os.environ.get("ROIDS_FASTSRB") or input_file("laws/fastsrb.yaml"))
    entries = yaml.safe_load(path.read_text())
    return [_fastsrb_law(name, entry) for name, entry in entries.items() if name not in _DEGENERATE]


def _fastsrb_law(name: str, entry: dict[str, Any]) -> Law:
    formula, ranges = entry["accept"][0].replace("^", "**"), []
    for column in range(len(entry["vars"]) - 1):
        variable = entry["vars"][f"v{column + 1}"]
        (low, high, *_), (scale, signs) = variable["sample_range"], variable["sample_type"]
        ranges.append(Range(float(low), float(high), scale, signs == "pos_neg"))
        formula = formula.replace(f"v{column + 1}", f"x{column}")
    return Law(name, formula, tuple(ranges))


def _other_fields() -> list[Law]:
    def range_of(text: str) -> Range:
        sign, scale = next(
            pair for pair in (("..", "uni"), ("~", "log"), ("#", "int")) if pair[0] in text
        )
        low, high = text.split(sign)
        return Range(float(low), float(high), scale)

    lines = Path(__file__).with_name("other_fields.txt").read_text().splitlines()
    rows = (line.split(" | ") for line in lines if not line.startswith("#"))
    return [
        Law(name, formula, tuple(map(range_of, ranges.split()))) for name, formula, ranges in rows
    ]
