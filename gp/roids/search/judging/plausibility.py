"""What a formula does between and beyond the rows: its poles, and its turning points."""

from typing import Any

import numpy as np

from roids.data.encoding import Floats
from roids.expression.operators import DIVIDE, LN, NAMES, OPERATORS, POWER, ROOT, VARIABLE
from roids.expression.trees import Tree
from roids.search.fitting.noise import Mask

_LOG = NAMES.index("log")
_RISKY = (DIVIDE, POWER, ROOT, LN, _LOG)
_PROBES = 256
_BEYOND, _BEFORE = 0.3, 0.05  # The shares of a column's range that are looked at past its ends.
FAR = 1.5
_POINTS = 80
_SHOWN = 2.0  # In σ: how far the data must follow the curve on both sides of a turning point.


def has_pole(tree: Tree, columns: Floats) -> bool:
    """A divisor, or a logarithm's argument, that has both signs must be 0 in between."""
    if not np.isin(tree.ops, _RISKY).any():
        return False

    found = False

    def applied(op: int, operands: list[tuple[Any, bool]]) -> tuple[Any, bool]:
        """The values, and whether they pass through 0."""
        nonlocal found
        values = OPERATORS[op].numpy(*(values for values, _ in operands))
        found |= op in (DIVIDE, _LOG) and operands[-1][1]
        keeps_zeros = NAMES[op] in ("multiply", "square", "power", "abs", "sqrt", "plain_sqrt")
        return values, _crosses(values) or (keeps_zeros and any(zero for _, zero in operands))

    def leaf(op: int, value: float) -> tuple[Any, bool]:
        values = columns[int(value)] if op == VARIABLE else value
        return values, _crosses(values)

    with np.errstate(all="ignore"):
        values, _ = tree.fold(leaf, applied)
    return found or not np.isfinite(values).all()


def probes(columns: Floats, random: np.random.RandomState) -> Floats:
    """Rows that could come next: each column's values in new company, and just past its ends."""
    rows = random.randint(columns.shape[1], size=(len(columns), _PROBES))
    mixed = np.take_along_axis(columns, rows, axis=1)
    places = random.randint(_PROBES, size=(2, len(columns), 8))
    ends = _ends(columns.min(axis=1), columns.max(axis=1), _BEFORE)
    for own, end in zip(places, ends, strict=True):
        np.put_along_axis(mixed, own, end[:, None], 1)
    return mixed


@np.errstate(all="ignore")
def far_rows(columns: Floats) -> Floats:
    """The rows, half as far again from the median. Positive values near 0 shrink by a factor."""
    low, middle, high = np.quantile(columns, [0, 0.5, 1], axis=1, keepdims=True)
    under = np.where(low > 0, columns * (columns / middle) ** (FAR - 1), columns)
    far = np.where(columns < middle, under, middle + FAR * (columns - middle))
    return np.where(((low < columns) & (columns < high)).any(axis=1, keepdims=True), far, columns)


def grid_along(x: Floats) -> tuple[Floats, Mask]:
    """Places from just before a column's values to well past them, and which were observed."""
    levels = np.unique(x)
    even = np.linspace(*_ends(levels[0], levels[-1], _BEYOND), _POINTS)
    places = np.unique(np.concatenate([levels, (levels[1:] + levels[:-1]) / 2, even]))
    return places, np.isin(places, levels)


def turns(curve: Floats, is_observed: Mask, sigma: float) -> tuple[int, int]:
    """How many turning points the data shows, and how many others there are."""
    steps = np.diff(curve)
    moving = np.flatnonzero(np.abs(steps) > 1e-9 * np.ptp(curve))
    places = moving[1:][np.diff(np.sign(steps[moving])) != 0].tolist()
    ends, n_shown = [0, *places, len(curve)], 0
    for before, turn, after in zip(ends, places, ends[2:], strict=False):
        sides = slice(before, turn + 1), slice(turn, after + 1)
        swings = (np.abs(curve[s][is_observed[s]] - curve[turn]).max(initial=0) for s in sides)
        n_shown += bool(min(swings) > _SHOWN * sigma)
    # A curve that was seen to swing may go on swinging.
    return n_shown, 0 if n_shown >= max(2, len(places) / 2) else len(places) - n_shown


def _ends(low: Floats, high: Floats, beyond: float) -> tuple[Floats, Floats]:
    """A column that keeps to one side of 0 is taken to stay there."""
    first, last = low - _BEFORE * (high - low), high + beyond * (high - low)
    return (
        np.where(low < 0, first, np.maximum(first, 0.8 * low)),
        np.where(high > 0, last, np.minimum(last, 0.8 * high)),
    )


def _crosses(values: Any) -> bool:
    return bool(np.min(values) < 0 < np.max(values))
