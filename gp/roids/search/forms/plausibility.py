"""What counts against a curve, however well it fits: features that the data doesn't show."""

import numpy as np
from numpy.typing import NDArray

from roids.expression.operators import NAMES, VARIABLE
from roids.expression.trees import Tree
from roids.search.fitting.noise import Floats, Targets
from roids.search.fitting.poles import has_pole

_WAVES = NAMES.index("sin"), NAMES.index("cos")
_BEYOND, _BEFORE = 0.3, 0.05  # The shares of a column's range that are looked at past its ends.
_SHOWN = 2.0  # In σ: how far the data must follow the curve on both sides of a turning point.
_POINTS = 80
# In nats. A false wave also pays for each row, since it may fit far better than any true shape.
_PRICE_OF_A_TURN, _PRICE_OF_A_POLE, _PRICE_OF_A_POLE_AT_ZERO = 3.0, 30.0, 2.0
_PRICE_OF_A_CHANGE_OF_SIGN = 1.5
_PRICE_OF_A_FALSE_WAVE, _FALSE_WAVE_A_ROW = 8.0, 0.6


def price_of_features(tree: Tree, columns: Floats, targets: Targets) -> float:
    """Along each column that it uses, with the others as in a middling row."""
    predicted = tree.evaluate(columns)
    sigma = float(np.median(np.abs(targets.residuals(predicted)))) / 0.6745
    used = np.unique(tree.values[tree.ops == VARIABLE]).astype(int).tolist()
    price, most_turns = 0.0, 0
    for column in used:
        levels = np.unique(columns[column])
        if len(levels) <= 2:
            continue
        grid = columns[:, [np.argsort(predicted)[len(predicted) // 2]]]
        places = _places(levels)
        grid = np.repeat(grid, len(places), axis=1)
        grid[column] = places
        if has_pole(tree, grid):
            price += _PRICE_OF_A_POLE
            continue
        curve = tree.evaluate(grid)
        n_shown, n_others = _turns(targets.bent(curve), np.isin(places, levels), sigma)
        price += _PRICE_OF_A_TURN * min(n_others, 3)
        most_turns = max(most_turns, n_shown)
        price += _PRICE_OF_A_CHANGE_OF_SIGN * bool(targets.y.min() > 0 > curve[-1])
        if 0 < levels[0] < _BEFORE * levels[-1]:
            grid[column] = 0
            price += _PRICE_OF_A_POLE_AT_ZERO * bool(np.isinf(tree.evaluate(grid[:, :1])[0]))
    if np.isin(tree.ops, _WAVES).any() and most_turns < 2:
        price += _PRICE_OF_A_FALSE_WAVE + _FALSE_WAVE_A_ROW * len(predicted)
    return price


def _places(levels: Floats) -> Floats:
    """A column that keeps to one side of 0 is taken to stay there."""
    low, high = levels[0], levels[-1]
    first, last = low - _BEFORE * (high - low), high + _BEYOND * (high - low)
    first = max(first, 0.8 * low) if low >= 0 else first
    last = min(last, 0.8 * high) if high <= 0 else last
    return np.unique(
        np.concatenate([levels, (levels[1:] + levels[:-1]) / 2, np.linspace(first, last, _POINTS)])
    )


def _turns(curve: Floats, is_observed: NDArray[np.bool_], sigma: float) -> tuple[int, int]:
    """How many turning points the data shows, and how many others there are."""
    steps = np.diff(curve)
    moving = np.flatnonzero(np.abs(steps) > 1e-9 * np.ptp(curve))
    turns = moving[1:][np.diff(np.sign(steps[moving])) != 0].tolist()
    ends = [0, *turns, len(curve)]
    n_shown = 0
    for before, turn, after in zip(ends, turns, ends[2:], strict=False):
        sides = slice(before, turn + 1), slice(turn, after + 1)
        swings = (np.abs(curve[s][is_observed[s]] - curve[turn]).max(initial=0) for s in sides)
        n_shown += bool(min(swings) > _SHOWN * sigma)
    # A curve that was seen to swing may go on swinging.
    return n_shown, 0 if n_shown >= max(2, len(turns) / 2) else len(turns) - n_shown
