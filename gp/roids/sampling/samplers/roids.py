"""Robust informed down-sampling (Geiger et al.): informed, without the cases that look worst.

With an `outlier_rate` this is the paper's method. Its picks are extreme cases, whose mean misleads
a search that ranks by it. So without a rate they are kept for programs, which solve a case or not.
Other subsets give every case the same chance, and are spread from the easy ones to the hard.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Floats, Indices, first_in_order
from roids.sampling.samplers import survey
from roids.sampling.samplers.auto_rate import MOST_OUTLIERS, count_outliers, evident_outliers
from roids.sampling.samplers.ids import Exclusion, InformedSampling
from roids.sampling.samplers.method import Draw
from roids.sampling.settings import share_of
from roids.sampling.values.case_errors import CaseErrors, SamplingWarning
from roids.streams import stream_for

_WIDEST = 2.0**100  # Times the typical value. Beside a larger one, all distances would vanish.


@dataclass(frozen=True)
class RobustInformedSampling(InformedSampling):
    counted: int | None = None  # For "auto", by a caller who can count the outliers better.
    line: Indices | None = None  # The kept cases from easy to hard, if subsets are spread along it.

    @property
    def n_outliers(self) -> int:
        rate = self.settings.outlier_rate
        return len(self.excluded) if rate == "auto" else int(share_of(rate, self.n_cases))

    def measured(self, cases: Indices, errors: Floats) -> Self:
        if self.settings.needs_evidence and not errors.max() <= _WIDEST:
            sizes = np.abs(errors[np.isfinite(errors) & (errors != 0)])
            cap = _WIDEST * float(np.median(sizes)) if len(sizes) else np.inf
            if self.settings.failure_threshold is None:
                errors = np.where((errors > cap) & (errors < np.inf), cap, errors)
        return super().measured(cases, errors)

    def _arranged(self, errors: CaseErrors) -> Self:
        is_informed = self.settings.metric != "euclidean" or not self.settings.needs_evidence
        if is_informed or not errors.n_individuals or errors.are_of_programs:
            return super()._arranged(errors)
        self.check_subset_fits()
        is_excluded, warnings = self.exclude(errors)
        kept = np.flatnonzero(~is_excluded)
        levels = errors.ordered[(errors.n_individuals - 1) // 2, kept]
        levels = np.log2(np.fmin(levels, np.fmax.reduce(levels, initial=0)) + math.ulp(0.0))
        if (
            self.size < len(levels)
            and not np.ptp(levels)
            and not np.ptp(errors.shortfalls, 1).any()
        ):
            warnings = self._with_cases_alike(warnings)
        return replace(
            self,
            excluded=np.flatnonzero(is_excluded),
            warnings=(*errors.warnings, *warnings),
            n_individuals=errors.n_individuals,
            errors=errors,
            line=kept[survey.lined_up(levels, stream_for("ties", self.settings.seed))],
        )

    def draw(self, generation: int) -> Draw:
        return super().draw(generation) if self.line is None else Draw(self.ask(generation))

    def ask(self, generation: int) -> Indices:
        if self.line is None:
            return super().ask(generation)
        stream = stream_for("cases", self.settings.seed, generation)
        steps = np.arange(self.size) * len(self.line) + int(stream) % len(self.line)
        return self.line[steps // self.size]

    def exclude(self, errors: CaseErrors) -> Exclusion:
        is_excluded, warnings = super().exclude(errors)
        count: int | None = self.n_outliers
        most = min(self.n_cases - self.size, int(self.n_cases * MOST_OUTLIERS))
        if self.settings.needs_evidence and self.counted is None:
            are_residuals = self.settings.transform != "none"
            is_excluded[evident_outliers(errors, are_residuals, most)] = True
            return is_excluded, warnings
        if self.settings.outlier_rate == "auto":
            n_votes, count = (errors.n_individuals + 1) // 2, self.counted
            count = min(
                count_outliers(errors.shortfalls, n_votes) if count is None else count, most
            )
        if count:
            badness = errors.badness(self.settings.aggregate)
            warnings += _mark_worst(badness, count, self.settings.seed, is_excluded)
            if self.settings.aggregate == "mean":
                warnings += _of_wild_individuals(errors, np.flatnonzero(is_excluded))
        return is_excluded, warnings


def _of_wild_individuals(errors: CaseErrors, excluded: Indices) -> tuple[SamplingWarning, ...]:
    """A warning if one individual's errors got a quarter of the excluded cases there."""
    doubtful = excluded[errors.ruled_by_one(excluded)]
    if 4 * len(doubtful) < len(excluded):
        return ()
    medians = errors.badness("median")
    count = np.count_nonzero(medians[doubtful] < np.sort(medians)[-len(excluded)])
    if 4 * count < len(excluded):
        return ()
    detail = (
        f"{count} of the {len(excluded)} excluded cases are out only because one individual's "
        'error on them is huge, so true outliers may be in. Set aggregate to "median".'
    )
    return (SamplingWarning("wild_individual", detail),)


def _mark_worst(
    badness: NDArray[np.float64], count: int, seed: int | str, marks: NDArray[np.bool_]
) -> tuple[SamplingWarning, ...]:
    cut = np.partition(badness, -count)[-count]
    np.greater(badness, cut, out=marks)
    tied = np.flatnonzero(badness == cut)
    places = count - int(np.count_nonzero(marks))
    if len(tied) == places:
        marks[tied] = True
        return ()
    marks[first_in_order(tied, places, stream_for("ties", seed))] = True
    detail = (
        f"{len(tied)} cases share the mean at the outlier cut; the seed chose which {places} of "
        "them to exclude."
    )
    return (SamplingWarning("tie_at_cut", detail),)


SAMPLER = RobustInformedSampling
