"""Algorithm 1 of the paper: a refresh makes a pool of cases, and each generation draws from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.compiled.splitmix import stream_for
from roids.errors import InvalidInputError
from roids.sampling.auto_rate import MOST_OUTLIERS, count_outliers
from roids.sampling.case_errors import CaseErrors, SamplingWarning
from roids.sampling.case_index import CaseIndex, build_index
from roids.sampling.farthest_first import farthest_first
from roids.sampling.matrix import by_individual
from roids.sampling.order import first_in_order
from roids.sampling.settings import SamplingSettings

_NO_CASES = np.empty(0, np.int64)


@dataclass(frozen=True)
class CasePool:
    """The cases that subsets are drawn from until the next refresh. Threads may share it.

    Its indices count from 0, whatever `index_base` is.
    """

    settings: SamplingSettings
    n_cases: int
    size: int
    excluded: NDArray[np.int64]
    warnings: tuple[SamplingWarning, ...] = ()
    index: CaseIndex | None = None  # None where subsets are uniform.

    @property
    def nbytes(self) -> int:
        return self.excluded.nbytes + sum(array.nbytes for array in self.index or ())

    def subset(self, generation: int) -> NDArray[np.int64]:
        """Line 8: the generation's cases, in the order picked."""
        stream = stream_for("cases", self.settings.seed, generation)
        if self.index is None:
            return first_in_order(np.arange(self.n_cases), self.size, stream)
        return farthest_first(self.index, self.size, stream, self.settings.metric == "euclidean")


def refresh(
    errors: Any,
    settings: SamplingSettings,
    n_cases: int | None = None,
    *,
    n_outliers: int | None = None,
) -> CasePool:
    """Lines 4 to 6: drop the likely outliers, and index the rest.

    `n_outliers` is for a caller who knows more than "auto" can tell from `errors`.
    """
    if errors is None:
        return _pool_without_errors(settings, n_cases)
    matrix = by_individual(errors, settings, n_cases)
    n_cases = matrix.shape[1]
    if settings.method == "rds":
        return _pool_without_errors(settings, n_cases)

    case_errors = CaseErrors(matrix, settings)
    warnings = tuple(case_errors.warnings)
    if case_errors.n_individuals == 0:
        return CasePool(settings, n_cases, _size(settings, n_cases, 0), _NO_CASES, warnings)
    size = check_subset_fits(settings, n_cases)
    is_excluded = np.zeros(n_cases, np.bool_)
    count = settings.outlier_count(n_cases)
    if settings.method == "roids" and settings.outlier_rate == "auto":
        found = count_outliers(case_errors.shortfalls()) if n_outliers is None else n_outliers
        count = min(found, n_cases - size, int(n_cases * MOST_OUTLIERS))
        detail = (
            f'outlier_rate "auto" excluded {count} of {n_cases} cases. A later release may judge '
            "better; give a number for subsets that never change."
        )
        warnings += (SamplingWarning("auto_outlier_rate", detail),)
    if count:
        warnings += _mark_worst(case_errors.badness(), count, settings.seed, is_excluded)
    kept = np.flatnonzero(~is_excluded)
    index = build_index(case_errors.coordinates(kept), kept, size)
    return CasePool(settings, n_cases, size, np.flatnonzero(is_excluded), warnings, index)


def check_subset_fits(settings: SamplingSettings, n_cases: int) -> int:
    """The subset's size, if that many cases are left after the exclusion."""
    return _size(settings, n_cases, settings.outlier_count(n_cases))


def _size(settings: SamplingSettings, n_cases: int, n_excluded: int) -> int:
    size = settings.subset_size(n_cases)
    if size > n_cases - n_excluded:
        field = "size" if settings.size else "rate"
        raise InvalidInputError(
            "subset_too_large",
            f"{field} asks for {size} cases, but only {n_cases - n_excluded} of {n_cases} are "
            f"kept. Lower {field}{' or outlier_rate' if n_excluded else ''}.",
        )
    return size


def _pool_without_errors(settings: SamplingSettings, n_cases: int | None) -> CasePool:
    if settings.method != "rds":
        raise InvalidInputError(
            "errors_missing",
            f'errors is missing, and method "{settings.method}" needs it. Send a few individuals\' '
            'errors on every case, or use method "rds" with n_cases.',
        )
    if n_cases is None:
        raise InvalidInputError(
            "n_cases_missing", 'n_cases is missing. Method "rds" needs it, or errors to count from.'
        )
    return CasePool(settings, n_cases, check_subset_fits(settings, n_cases), _NO_CASES)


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
