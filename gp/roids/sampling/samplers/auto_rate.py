"""`outlier_rate: "auto"`: how many outliers a matrix of errors shows."""

import numpy as np
from numpy.typing import NDArray

MOST_OUTLIERS = 0.3  # The share past which the quartiles below mean nothing.
_HIDDEN_FOR_EACH_NEAR = 2


def count_outliers(errors: NDArray[np.float64]) -> int:
    """The cases past the fence of at least half the individuals, and more for those just past it.

    An individual's fence is its upper quartile times the ratio of its quartiles. For normal
    residuals that is 4.1 σ, whether the errors are absolute, squared or any other power. Outliers
    just past it, under 7.8 σ, tell of others that a poor population hides inside it.
    """
    lower, upper = np.nanquantile(errors, [0.25, 0.75], axis=1, keepdims=True)
    # With a quarter of the cases solved exactly, there is no fence.
    with np.errstate(all="ignore"):
        fence = upper * (upper / lower)
        far, gross = _count_past(errors, fence), _count_past(errors, fence * np.sqrt(upper / lower))
    return far + _HIDDEN_FOR_EACH_NEAR * (far - gross)


def _count_past(errors: NDArray[np.float64], fences: NDArray[np.float64]) -> int:
    votes = ((errors > fences) | np.isnan(errors)).sum(axis=0)
    return int(np.count_nonzero(2 * votes >= len(errors)))
