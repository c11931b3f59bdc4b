"""What a matrix of errors says about each case: how bad it is, and where it lies among the rest.

An individual with nothing but failures is dropped. In ranking cases, a failure stands for the
median of the individual's other values, and in placing them for its worst. Sums are in float64, in
the order of the individuals, with no fused multiply-add, so that all machines pick alike.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from roids.sampling.settings import Aggregate, SamplingSettings
from roids.sampling.values.gaps import filled, gaps_of, median_of_known
from roids.sampling.values.matrix import sum_of_rows
from roids.sampling.values.reading import failures, refuse_negative, transformed

# Scaling by a power of two is exact. Values are scaled to just under these powers, where no sum of
# them (for means) or of their squares (for distances) can overflow, and the least underflows.
_MEAN_EXPONENT = 960
_DISTANCE_EXPONENT = 480

CASES_ALIKE = "cases_alike"


@dataclass(frozen=True)
class SamplingWarning:
    """Something that the sampler did on the caller's behalf."""

    code: str
    detail: str


NOTHING_USABLE = SamplingWarning(
    "no_usable_errors",
    "Every member failed on every case or was left out, so the session has learnt nothing.",
)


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
        has_threshold = settings.failure_threshold is not None
        failed = failures(matrix, self._unscaled() if has_threshold else matrix, settings)
        if not self._maximize and settings.transform == "none":
            refuse_negative(matrix, failed, settings)
        if failed.any() and (is_gap := gaps_of(matrix)).any():
            failed = self._fill(is_gap, failed & ~is_gap)
        if failed.any() or not failed.size:
            self._set_failures(failed)

    @property
    def n_individuals(self) -> int:
        return len(self._values)

    @cached_property
    def are_passes(self) -> bool:
        """Whether all values are 0 or 1."""
        parts = self._values[:, :1], self._values  # The first spares most a look at all.
        return self._failed is None and all(((a == 0) | (a == 1)).all() for a in parts)

    @property
    def are_of_programs(self) -> bool:
        """Whether they are whole numbers, of which some are 0, or else passes."""
        some = self._values[:, :1000]
        return self.are_passes or bool(
            (self._values == 0).any() and not (some > np.floor(some)).any()
        )

    def losses(self, cases: NDArray[np.int64]) -> NDArray[np.float64]:
        """Each of `cases`' median over the individuals, in the caller's units. Lower is better."""
        values = transformed(self._values.take(cases, axis=1), self._settings) * self._settings.sign
        if self._failed is not None:
            return np.asarray(
                median_of_known(np.where(self._failed[:, cases], np.nan, values), 0)[0]
            )
        values.sort(axis=0)
        return np.asarray(values[(len(values) - 1) // 2] / 2 + values[len(values) // 2] / 2)

    def badness(self, aggregate: Aggregate) -> NDArray[np.float64]:
        """Each case's average over the individuals, up to a common factor; the worst is highest."""
        values = self._without_failures()
        if aggregate == "median":
            averages = np.median(values, axis=0) * (-1 if self._maximize else 1)
        else:
            averages = sum_of_rows(values) / (-len(values) if self._maximize else len(values))
        if self._failed is not None:
            averages[self._failed.all(axis=0)] = np.inf
        return np.asarray(averages)

    def ruled_by_one(self, cases: NDArray[np.int64]) -> NDArray[np.bool_]:
        """On which of `cases` one individual's error is over ten times all the others' together."""
        if self._maximize or self.n_individuals < 3:
            return np.zeros(len(cases), np.bool_)
        failed = False if self._failed is None else self._failed[:, cases]
        values = self._scaled(np.where(failed, 0.0, self._values[:, cases]), _MEAN_EXPONENT)
        return np.asarray(values.max(axis=0) * 1.1 > values.sum(axis=0))

    @cached_property
    def shortfalls(self) -> NDArray[np.float64]:
        """The errors, or each score's gap to the individual's best, up to a factor. NaN: failed."""
        if self._failed is None:
            values = self._scaled(self._values, _DISTANCE_EXPONENT)
        else:
            values = self._scaled(np.where(self._failed, 0.0, self._values), _DISTANCE_EXPONENT)
            values[self._failed] = np.nan
        return np.nanmax(values, axis=1, keepdims=True) - values if self._maximize else values

    @cached_property
    def ordered(self) -> NDArray[np.float64]:
        """Each case's shortfalls from the least, with the failures last."""
        return np.sort(self.shortfalls, axis=0)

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

    def _without_failures(self) -> NDArray[np.float64]:
        """The scaled values, with the individual's median for each failure."""
        if self._failed is None:
            return self._scaled(self._values, _MEAN_EXPONENT)
        values = self._scaled(np.where(self._failed, 0.0, self._values), _MEAN_EXPONENT)
        rows = np.flatnonzero(self._failed.any(axis=1))
        medians = np.nanmedian(np.where(self._failed[rows], np.nan, values[rows]), axis=1)
        values[rows] = np.where(self._failed[rows], medians[:, None], values[rows])
        return values

    def _fill(self, is_gap: NDArray[np.bool_], failed: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Stand in for the cells that were not evaluated. Gives the failures after that."""
        squared, median = self._settings.transform == "squared", self._settings.aggregate != "mean"
        values = filled(self._values, is_gap, failed, squared=squared, median=median)
        took_part = ~is_gap.all(axis=1)
        self._values = values[took_part]
        return np.asarray(failed | ~np.isfinite(values))[took_part]

    def _solved(self) -> NDArray[np.bool_]:
        values = self._unscaled()
        usable = values if self._failed is None else values[~self._failed]
        threshold = solved_threshold(usable, self._settings)
        solved = values >= threshold if self._maximize else values <= threshold
        return solved if self._failed is None else solved & ~self._failed

    def _unscaled(self) -> NDArray[np.float64]:
        """The transformed values in the caller's units, to compare with a threshold."""
        if self._settings.transform != "squared":
            return self._values
        squares = transformed(self._values, self._settings)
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

    def _set_failures(self, failed: NDArray[np.bool_]) -> None:
        if failed.size:
            self._warn(
                "failed_cases",
                f"{failed.sum()} of {failed.size} values are null, not finite or at "
                "failure_threshold or past it, and count as failures.",
            )
        usable = ~failed.all(axis=1)
        self._values, self._failed = self._values[usable], failed[usable]
        if not usable.any():
            self._warn(
                "no_usable_errors",
                f"Every individual {'failed on every case' if failed.size else 'was left out'}, so "
                "the subset is random and nothing is excluded.",
            )
        elif not usable.all():
            self._warn(
                "dropped_individuals",
                f"{(~usable).sum()} of {len(failed)} individuals failed on every case and were "
                "left out.",
            )

    def _warn(self, code: str, detail: str) -> None:
        self.warnings.append(SamplingWarning(code, detail))


def solved_threshold(values: NDArray[np.float64], settings: SamplingSettings) -> float:
    """By the default of 0, every score that is not negative would solve its case."""
    is_vacuous = settings.direction == "maximize" and not settings.solved_threshold
    if not (is_vacuous and settings.selection) or (values < 0).any():
        return settings.solved_threshold
    return float(np.max(values, where=np.isfinite(values), initial=0.0)) or 1.0
