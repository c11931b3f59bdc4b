"""`outlier_rate: "auto"`: how many outliers a matrix of errors shows."""

import numpy as np
from numpy.typing import NDArray

MOST_OUTLIERS = 0.3  # The share past which the quartiles below mean nothing.


def count_outliers(errors: NDArray[np.float64]) -> int:
    """The cases that are past the fence of at least half the individuals.

    An individual's fence is its upper quartile times the ratio of its quartiles. For normal
    residuals that is 4.1 σ, whether the errors are absolute, squared or any other power.
    """
    lower, upper = np.nanquantile(errors, [0.25, 0.75], axis=1, keepdims=True)
    with np.errstate(
        all="ignore"
    ):  # With a quarter of the cases solved exactly, there is no fence.
        is_far = errors > upper * (upper / lower)
    return int(np.count_nonzero(2 * (is_far | np.isnan(errors)).sum(axis=0) >= len(errors)))
