"""Cells that were not evaluated: neither a value nor a failure.

In a matrix they are a NaN with a bit pattern of its own, which copying and storing keep.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_PATTERN = np.uint64(0x7FF8_0000_0000_4E45)  # "NE", in a quiet NaN.


def with_gaps(values: NDArray[np.float64], is_gap: NDArray[Any]) -> NDArray[np.float64]:
    return np.where(is_gap, _PATTERN, values.view(np.uint64)).view(np.float64)


def gaps_of(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray(values.view(np.uint64) == _PATTERN)


def filled(
    values: NDArray[np.float64],
    is_gap: NDArray[np.bool_],
    is_failure: NDArray[np.bool_],
    *,
    squared: bool = False,
    median: bool = False,
) -> NDArray[np.float64]:
    """(individuals, cases) `values` with each gap set to the average of its case's other values.

    So a case's average is that over those who were evaluated on it. If all of them failed, the gap
    is a failure too. If there are none, it is the median of the individual's other values.
    """
    is_known = ~(is_gap | is_failure)
    known = np.where(is_known, values, np.nan)
    if median:
        typical = median_of_known(known, 0)
    else:
        sizes = np.where(is_known, values, 0.0)
        unit = np.maximum(np.abs(sizes).max(axis=0), np.finfo(float).tiny)
        with np.errstate(under="ignore", invalid="ignore"):
            means = ((sizes / unit) ** (2 if squared else 1)).sum(axis=0) / is_known.sum(axis=0)
            typical = unit * (np.sqrt(means) if squared else means)
    fill = np.where(is_gap.all(axis=0), median_of_known(known, 1), typical)
    return np.where(is_gap, fill, values)


def median_of_known(values: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    """As `np.nanmedian`, but silent where there is only NaN."""
    ordered, counts = np.sort(values, axis), (~np.isnan(values)).sum(axis, keepdims=True)
    low = np.take_along_axis(ordered, np.maximum(counts - 1, 0) // 2, axis)
    return np.asarray(low / 2 + np.take_along_axis(ordered, counts // 2, axis) / 2)
