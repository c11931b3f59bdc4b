"""What tells a wrong target from a case that is merely costly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGE = 5.0, 30.0  # Times the median loss.
_NARROW = 0.2, 0.5  # Of the usual spread, in proportion to the loss.


def have_wrong_targets(
    levels: NDArray[Any], spreads: NDArray[Any], is_censored: NDArray[np.bool_], least: int
) -> bool:
    """Whether most cases with a large loss, and `least` or more, have it for every member alike.

    A wrong target adds the same to every member's error. A slow instance spreads the members as
    widely, in proportion, as any other. A loss at a limit, such as a timeout, shows neither.
    """
    is_open = ~is_censored & (levels > 0) & (spreads > 0)
    if not is_open.any():
        return False
    shares = spreads / np.where(is_open, levels, 1.0)
    median = _middle(levels[is_open])
    usual = _middle(shares[is_open & (levels <= _LARGE[0] * median)])
    # For squared errors the share falls with the root of the loss, and for absolute ones faster.
    bounds = np.clip(3 * np.sqrt(median / np.maximum(levels, median)), *_NARROW)
    for times in _LARGE:
        is_large = is_open & (levels > times * median)
        is_narrow = is_large & (shares < bounds * usual)
        if 2 * is_narrow.sum() > is_large.sum() and is_narrow.sum() >= least:
            return True
    return False


def _middle(values: NDArray[Any]) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
