"""Robust informed down-sampling (Geiger et al.): informed, without the cases that look worst."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices, first_in_order
from roids.sampling.samplers.auto_rate import MOST_OUTLIERS, count_outliers, evident_outliers
from roids.sampling.samplers.ids import Exclusion, InformedSampling
from roids.sampling.settings import share_of
from roids.sampling.values.case_errors import CaseErrors, SamplingWarning
from roids.streams import stream_for

_SOLVED_SHARE = 0.05


@dataclass(frozen=True)
class RobustInformedSampling(InformedSampling):
    counted: int | None = None  # For "auto", by a caller who can count the outliers better.

    @property
    def n_outliers(self) -> int:
        rate = self.settings.outlier_rate
        return len(self.excluded) if rate == "auto" else int(share_of(rate, self.n_cases))

    def _arranged(self, errors: CaseErrors) -> Self:
        """Lexicase breeds a specialist for any outlier that it keeps meeting, and that hides the
        outlier. It also needs the hard cases. So unless cases get solved, subsets are random."""
        is_lexicase = self.settings.needs_evidence and self.settings.selection == "lexicase"
        has_errors = is_lexicase and errors.n_individuals and not errors.are_passes
        if has_errors and np.mean(errors.shortfalls() == 0) < _SOLVED_SHARE:
            self.check_subset_fits()
            return replace(self, warnings=tuple(errors.warnings))
        return super()._arranged(errors)

    def exclude(self, errors: CaseErrors) -> Exclusion:
        is_excluded, warnings = super().exclude(errors)
        count: int | None = self.n_outliers
        most = min(self.n_cases - self.size, int(self.n_cases * MOST_OUTLIERS))
        if self.settings.needs_evidence and self.counted is None:
            are_residuals = self.settings.transform != "none"
            is_excluded[evident_outliers(errors.shortfalls(), are_residuals, most)] = True
            return is_excluded, warnings
        if self.settings.outlier_rate == "auto":
            n_votes, count = (errors.n_individuals + 1) // 2, self.counted
            count = min(
                count_outliers(errors.shortfalls(), n_votes) if count is None else count, most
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
