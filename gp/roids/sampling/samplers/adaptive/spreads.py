"""Leaning to the cases on which members differ, for values that are not residuals.

A tournament ranks by the mean. A case that all members pass, or all fail, adds the same to each
mean and ranks nobody. So subsets of the other cases rank members as all cases would, only with
less noise, and no case has to be taken for wrong. A slow instance spreads the members widely, and
so is in nearly every subset, as it rules the mean over all cases.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive.drawing import among
from roids.sampling.samplers.adaptive.losses import Floats
from roids.sampling.values.evidence import have_wrong_targets

_MOST_CASES = 2048
_LEANING = 2 / 3  # The rest of a subset goes round all cases, which bounds any harm.
_NEWS = 0.5  # The weight of a case's latest look, against its earlier ones.
_ENOUGH = 0.5  # Of a typical spread. All cases above this weigh alike, so that none is favoured.
_LEAST_MEMBERS = 3
_LEAST_CASES_TO_JUDGE, _LEAST_OUTLIERS = 16, 3


class Spreads(NamedTuple):
    """The cases seen lately, oldest first, with the members' mean loss and mean deviation."""

    cases: Indices = np.empty(0, np.int64)
    levels: Floats = np.empty(0)
    spreads: Floats = np.empty(0)
    is_censored: NDArray[np.bool_] = np.empty(0, np.bool_)
    has_outliers: bool = False  # Then the values are errors from targets, and are judged as such.

    def seen(self, cases: Indices, look: Floats, may_be_errors: bool) -> "Spreads":
        """`look` is what `look_at` gives for these cases."""
        levels, spreads, is_censored, is_alone = look
        is_again = among(self.cases, cases)
        order = np.argsort(cases)
        places = order[np.searchsorted(cases[order], self.cases[is_again])]
        # One member shows no spread. A loss is then worth another look, and a change even more so.
        changes = levels * _NEWS
        changes[places] = np.abs(levels[places] - self.levels[is_again])
        levels, spreads = levels.copy(), np.where(is_alone, changes, spreads)
        for new, old in (levels, self.levels), (spreads, self.spreads):
            new[places] = _NEWS * new[places] + (1 - _NEWS) * old[is_again]
        pairs: Any = zip(self[:4], (cases, levels, spreads, is_censored > 0), strict=True)
        joined = Spreads._make(
            [*(np.append(a[~is_again], b)[-_MOST_CASES:] for a, b in pairs), False]
        )
        if may_be_errors and not is_alone.any() and len(joined.cases) >= _LEAST_CASES_TO_JUDGE:
            evidence = joined.levels, joined.spreads, joined.is_censored
            return joined._replace(has_outliers=have_wrong_targets(*evidence, _LEAST_OUTLIERS))
        return joined

    def weights(self) -> Floats:
        """From 0 to 1."""
        if not self.spreads.any():
            return np.zeros(len(self.spreads))
        shares = self.spreads / self.spreads.max()
        scale = shares.sum() / np.square(shares).sum() / _ENOUGH
        return np.asarray(np.minimum(shares * scale, 1.0) ** 2)

    def n_places(self, weights: Floats, free: int, n_cases: int, generation: int) -> int:
        """How many of the `free` places go by weight: few while most cases have not been seen."""
        known = min(2 * len(self.cases) / min(n_cases, _MOST_CASES), 1.0)
        return int(min(_LEANING * free + generation % 3 / 3, weights.sum() * known + 0.5))


def look_at(losses: Floats) -> Floats:
    """For each case of (members, cases): mean, mean deviation, censoring, and too few members."""
    levels = losses.mean(axis=0)
    n_at_the_top = (losses == losses.max()).sum(axis=0)
    is_alone = np.full(len(levels), len(losses) < _LEAST_MEMBERS)
    spreads = np.abs(losses - levels).mean(axis=0)
    return np.array([levels, spreads, (n_at_the_top > 0) & (n_at_the_top.sum() > 1), is_alone])
