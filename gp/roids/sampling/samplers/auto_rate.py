"""`outlier_rate: "auto"`: how many outliers a matrix of errors shows."""

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import NO_CASES, Indices
from roids.sampling.values.case_errors import CaseErrors
from roids.sampling.values.evidence import have_wrong_targets

MOST_OUTLIERS = 0.3  # The share past which the quartiles below mean nothing.
_HIDDEN_FOR_EACH_NEAR = 2
_WIDEST_QUARTILES = 30


def count_outliers(errors: NDArray[np.float64], n_votes: int) -> int:
    """The cases past the fence of `n_votes` individuals, and more for those just past it.

    An individual's fence is its upper quartile times the ratio of its quartiles. For normal
    residuals that is 4.1 σ, whether the errors are absolute, squared or any other power. Outliers
    just past it, under 7.8 σ, tell of others that a poor population hides inside it.
    """
    is_failed = np.isnan(errors)
    if is_failed.any():
        lower, upper = np.nanquantile(errors, [0.25, 0.75], axis=1, keepdims=True)
    else:
        lower, upper = _quartiles(errors)
    # With a quarter of the cases solved exactly, there is no fence.
    with np.errstate(all="ignore"):
        fence = upper * (upper / lower)
        fences = fence, fence * np.sqrt(upper / lower)
        votes = [((errors > each) | is_failed).sum(axis=0) for each in fences]
    far, gross = (int(np.count_nonzero(each >= n_votes)) for each in votes)
    return far + _HIDDEN_FOR_EACH_NEAR * (far - gross)


def evident_outliers(parents: CaseErrors, are_residuals: bool, most: int) -> Indices:
    """The cases that most individuals show to be wrong."""
    if parents.are_passes and not are_residuals:
        return NO_CASES
    errors, ordered = parents.shortfalls, parents.ordered
    levels = ordered[(len(errors) - 1) // 2]  # So no half of the individuals can raise one.
    is_failed = np.isnan(ordered[0])
    is_censored = levels == np.fmax.reduce(errors, axis=None)
    is_censored &= np.count_nonzero(is_censored) > 1
    open_cases = np.flatnonzero(~(is_censored | np.isnan(levels)))
    if len(open_cases) < len(levels):
        errors, ordered, levels = errors[:, open_cases], ordered[:, open_cases], levels[open_cases]
    count = 0
    if len(open_cases) and (are_residuals or _show_wrong_targets(ordered, levels)):
        count = count_outliers(errors, len(errors) // 2 + 1)
    return np.concatenate([np.flatnonzero(is_failed), open_cases[_highest(levels, count)]])[:most]


def _quartiles(rows: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Each row's, as a column. On small rows, `np.quantile` takes ten times as long."""
    ordered, last = np.sort(rows, axis=1), rows.shape[1] - 1
    ends = ((k * last // 4, -(-k * last // 4), k * last % 4 / 4) for k in (1, 3))
    return [ordered[:, [a]] + (ordered[:, [b]] - ordered[:, [a]]) * share for a, b, share in ends]


def _highest(levels: NDArray[np.float64], count: int) -> Indices:
    """The start of a stable sort from the highest, without sorting the rest."""
    count = min(count, len(levels))
    if not count:
        return np.empty(0, np.int64)
    top = np.flatnonzero(levels >= np.partition(levels, -count)[-count])
    return top[np.argsort(-levels[top], kind="stable")[:count]]


def _show_wrong_targets(ordered: NDArray[np.float64], levels: NDArray[np.float64]) -> bool:
    """The spread leaves out the worst quarter of the individuals, among whom may be a wild one.

    Errors from targets have quartiles some 13 times apart, if they are squared. A classifier's
    losses span many decades, and its largest are of the cases that matter most.
    """
    lower, upper = _quartiles(levels[None, :: len(levels) // 1000 + 1])
    if upper > _WIDEST_QUARTILES * lower:
        return False
    top = max(3 * (len(ordered) - 1) // 4, min(len(ordered) - 1, 1))
    spreads = np.fmax(ordered[top] - ordered[0], 0)
    return have_wrong_targets(levels, spreads, np.zeros(len(levels), np.bool_), 1)
