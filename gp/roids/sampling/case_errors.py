"""What a matrix of errors says about each case: how bad it is, and where it lies among the rest."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.errors import InvalidInputError
from roids.sampling.matrix import sum_of_rows
from roids.sampling.settings import SamplingSettings

# Scaling by a power of two is exact. Values are scaled to just under these powers, where no sum of
# them (for means) or of their squares (for distances) can overflow, and the least underflows.
_MEAN_EXPONENT = 960
_DISTANCE_EXPONENT = 480


@dataclass(frozen=True)
class SamplingWarning:
    """Something that the sampler did on the caller's behalf."""

    code: str
    detail: str


class CaseErrors:
    """The errors of the individuals that did not fail everywhere, as (individuals, cases).

    The transform "squared" is put off until the values have been scaled, so that it can't overflow.
    """

    def __init__(self, matrix: NDArray[np.float64], settings: SamplingSettings) -> None:
        self._settings = settings
        self._maximize = settings.direction == "maximize"
        self._values = matrix if settings.transform == "none" else np.abs(matrix)
        self._failed: NDArray[np.bool_] | None = None
        self.warnings: list[SamplingWarning] = []
        failed = ~np.isfinite(matrix)
        if (threshold := settings.failure_threshold) is not None:
            values = self._unscaled()
            failed |= values <= threshold if self._maximize else values >= threshold
        if not self._maximize:
            self._refuse_negative(failed)
        if failed.any():
            self._set_failures(failed)

    @property
    def n_individuals(self) -> int:
        return len(self._values)

    def badness(self) -> NDArray[np.float64]:
        """Each case's mean over the individuals, up to a common factor; the worst is highest."""
        values = self._values
        if self._failed is not None:
            values = np.where(self._failed, 0.0, values)
        values = self._scaled(values, _MEAN_EXPONENT)
        if self._failed is not None:
            rows = np.flatnonzero(self._failed.any(axis=1))
            medians = np.nanmedian(np.where(self._failed[rows], np.nan, values[rows]), axis=1)
            values[rows] = np.where(self._failed[rows], medians[:, None], values[rows])
        means = sum_of_rows(values) / (-len(values) if self._maximize else len(values))
        if self._failed is not None:
            means[self._failed.all(axis=0)] = np.inf
        return means

    def shortfalls(self) -> NDArray[np.float64]:
        """The errors, or each score's gap to the individual's best, up to a factor. NaN: failed."""
        failed = False if self._failed is None else self._failed
        values = self._scaled(np.where(failed, 0.0, self._values), _DISTANCE_EXPONENT)
        values[failed] = np.nan
        return np.nanmax(values, axis=1, keepdims=True) - values if self._maximize else values

    def coordinates(self, cases: NDArray[np.int64]) -> NDArray[np.float64]:
        """The points that distances are taken between, as (individuals, `cases`)."""
        if self._settings.metric == "hamming":
            return self._solved().take(cases, axis=1).astype(np.float64)
        values = self._values
        if self._failed is not None:
            extreme, start = (np.min, np.inf) if self._maximize else (np.max, -np.inf)
            worst = extreme(values, axis=1, where=~self._failed, initial=start, keepdims=True)
            values = np.where(self._failed, worst, values)
        return self._scaled(values.take(cases, axis=1), _DISTANCE_EXPONENT)

    def _solved(self) -> NDArray[np.bool_]:
        values, threshold = self._unscaled(), self._settings.solved_threshold
        solved = values >= threshold if self._maximize else values <= threshold
        return solved if self._failed is None else solved & ~self._failed

    def _unscaled(self) -> NDArray[np.float64]:
        """The transformed values in the caller's units, to compare with a threshold."""
        if self._settings.transform != "squared":
            return self._values
        with np.errstate(over="ignore", under="ignore"):
            squares = np.square(self._values)
        # A square too small for a float is still more than zero.
        return np.where((squares == 0) & (self._values != 0), math.ulp(0.0), squares)

    def _scaled(self, values: NDArray[np.float64], exponent: int) -> NDArray[np.float64]:
        squared = self._settings.transform == "squared"
        _, current = math.frexp(max(values.max(), -values.min()))
        with np.errstate(under="ignore"):
            scaled: NDArray[np.float64] = np.ldexp(
                values, (exponent // 2 if squared else exponent) - current, order="C"
            )
            return np.square(scaled, out=scaled) if squared else scaled

    def _refuse_negative(self, failed: NDArray[np.bool_]) -> None:
        negative = (self._values < 0) & ~failed
        if negative.any():
            individual, case = divmod(int(negative.argmax()), negative.shape[1])
            base = self._settings.index_base
            raise InvalidInputError(
                "negative_errors",
                f"errors is negative for individual {individual + base} on case {case + base}. "
                'For signed residuals set transform to "absolute" or "squared"; for scores set '
                'direction to "maximize".',
            )

    def _set_failures(self, failed: NDArray[np.bool_]) -> None:
        self._warn(
            "failed_cases",
            f"{failed.sum()} of {failed.size} values are null, not finite or at failure_threshold "
            "or past it, and count as failures.",
        )
        usable = ~failed.all(axis=1)
        self._values, self._failed = self._values[usable], failed[usable]
        if not usable.any():
            self._warn(
                "no_usable_errors",
                "Every individual failed on every case, so the subset is random and nothing is "
                "excluded.",
            )
        elif not usable.all():
            self._warn(
                "dropped_individuals",
                f"{(~usable).sum()} of {len(failed)} individuals failed on every case and were "
                "left out.",
            )

    def _warn(self, code: str, detail: str) -> None:
        self.warnings.append(SamplingWarning(code, detail))
