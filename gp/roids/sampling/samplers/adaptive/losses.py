"""Residuals, errors, scores and passes, read as one thing: how far each member misses each case."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.settings import SamplingSettings
from roids.sampling.values.case_errors import refuse_negative, solved_threshold
from roids.sampling.values.gaps import gaps_of, median_of_known

Floats = NDArray[np.float64]

_LARGEST = 1e140  # Its square can be summed.
_MOST_GRADES = 4
_SOLVED_SHARE = 0.3
# The upper over the lower quartile is 3.6 for the size of a normal error, and 13 for its square.
_QUARTILES_OF_SQUARES = 7


@dataclass(frozen=True)
class Losses:
    """(members, cases), 0 where a case is solved and NaN where it failed or was not evaluated."""

    values: Floats
    sent: Floats
    is_whole: bool  # No value is NaN.
    top_score: float  # The highest so far, from which scores fall short.
    settings: SamplingSettings

    @classmethod
    def of(cls, matrix: Floats, settings: SamplingSettings, top_score: float) -> Self:
        maximize, values = settings.direction == "maximize", matrix
        lowest, failed = matrix.min(), None
        if not -_LARGEST <= lowest <= matrix.max() <= _LARGEST:
            values, failed = np.clip(matrix, -_LARGEST, _LARGEST), ~np.isfinite(matrix)
        if (threshold := settings.failure_threshold) is not None:
            own = _transformed(values, settings)
            failed = ~(own > threshold if maximize else own < threshold) | ~np.isfinite(matrix)
        if failed is not None:
            values = np.where(failed, np.nan, values)
        if settings.transform == "none" and not maximize and not lowest >= 0:
            refuse_negative(values, np.isnan(values), settings.index_base)
        if settings.metric == "hamming":
            own = _transformed(values, settings)
            bar = solved_threshold(own, settings)
            values = np.where(np.isnan(own), np.nan, own < bar if maximize else own > bar)
        elif maximize:
            own = _transformed(values, settings)
            top_score = float(np.fmax.reduce(own, axis=None, initial=top_score))
            values = np.minimum(top_score - own, _LARGEST)
        return cls(values, matrix, failed is None or not failed.any(), top_score, settings)

    @property
    def is_signed(self) -> bool:
        return self.settings.transform != "none" and self.settings.direction == "minimize"

    @property
    def n_evaluated(self) -> int:
        return self.sent.size - (0 if self.is_whole else int(np.count_nonzero(gaps_of(self.sent))))

    def losses(self) -> Floats:
        """Each member's mean over its evaluated cases, up to a factor. Infinite if it failed."""
        squared = self.is_signed and self.settings.transform == "squared"
        with np.errstate(under="ignore"):
            sizes = np.square(self.values) if squared else np.abs(self.values)
        if self.is_whole:
            return np.asarray(sizes.sum(axis=1))
        is_known = ~np.isnan(sizes)
        counts = is_known.sum(axis=1)
        means = np.where(is_known, sizes, 0.0).sum(axis=1) / np.maximum(counts, 1)
        # A case that nobody can be evaluated on speaks against nobody.
        has_failed = (~is_known & ~gaps_of(self.sent) & is_known.any(axis=0)).any(axis=1)
        is_ranked = (2 * counts > counts.max()) & ~has_failed
        return np.where(is_ranked if is_ranked.any() else counts > 0, means, np.inf)

    def completed(self, members: Indices) -> Floats:
        """These members' rows. For NaN stands the case's median, or else the member's."""
        values = self.values[members]
        if not self.is_whole and (is_unknown := np.isnan(values)).any():
            own = np.nan_to_num(median_of_known(values, 1))
            fill = np.where(is_unknown.all(axis=0), own, median_of_known(values, 0))
            values = np.where(is_unknown, fill, values)
        return values

    def is_pass_fail(self, best: Floats, was_noisy: bool = False) -> bool:
        """Whether cases are passed or failed, going by the best members' values.

        Then a miss is no sign of noise: a program that fails one rare case has a bug. Real errors
        that were noisy and are now mostly zero come from an exact formula, and remain errors.
        """
        if (self.is_signed or was_noisy) and not np.array_equal(best, np.rint(best)):
            return False
        return bool(np.mean(best == 0) >= _SOLVED_SHARE or len(np.unique(best)) <= _MOST_GRADES)


def as_distances(errors: Floats, best: Floats) -> Floats:
    """Errors without signs, as square roots if the best member's are spread like squares."""
    low, high = np.sort(best)[[len(best) // 4, 3 * len(best) // 4]]
    return np.sqrt(errors) if high > _QUARTILES_OF_SQUARES * low else errors


def _transformed(values: Floats, settings: SamplingSettings) -> Floats:
    if settings.transform == "none":
        return values
    with np.errstate(under="ignore"):
        return np.square(values) if settings.transform == "squared" else np.abs(values)
