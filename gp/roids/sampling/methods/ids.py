"""Informed down-sampling (Boldi et al.): pick cases on which the parents' errors differ most."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.case_errors import CASES_ALIKE, CaseErrors, SamplingWarning
from roids.sampling.matrix import by_individual
from roids.sampling.methods.base import ORDERING_WORK, Lesson, Method
from roids.sampling.methods.rds import RandomSampling
from roids.sampling.order import Indices
from roids.sampling.traversal import Traversal, arrange
from roids.streams import stream_for

Exclusion = tuple[NDArray[np.bool_], tuple[SamplingWarning, ...]]


@dataclass(frozen=True)
class InformedSampling(Method):
    refreshes = True

    n_individuals: int = 0
    traversal: Traversal | None = None  # None without usable errors: subsets are then random.

    def learn(self, lesson: Lesson) -> Self:
        """Lines 4 to 6 of the paper's Algorithm 1: drop the likely outliers, arrange the rest."""
        matrix = by_individual(lesson["errors"], self.settings, self.n_cases)
        errors = CaseErrors(matrix, self.settings)
        if errors.n_individuals == 0:
            RandomSampling(self.settings, self.n_cases).check_subset_fits()
            return type(self)(self.settings, self.n_cases, warnings=tuple(errors.warnings))
        self.check_subset_fits()
        is_excluded, warnings = self.exclude(errors, lesson)
        kept = np.flatnonzero(~is_excluded)
        euclidean, coordinates = self.settings.metric == "euclidean", errors.coordinates(kept)
        if self.size < len(kept) and all(row.min() == row.max() for row in coordinates):
            warnings = self._with_cases_alike(warnings)
        return replace(
            self,
            excluded=np.flatnonzero(is_excluded),
            warnings=(*errors.warnings, *warnings),
            n_individuals=errors.n_individuals,
            traversal=arrange(coordinates, kept, self.size, euclidean=euclidean),
        )

    def exclude(self, errors: CaseErrors, lesson: Lesson) -> Exclusion:
        """Which cases no subset may hold, and what the caller should know of that choice."""
        return np.zeros(self.n_cases, np.bool_), ()

    def subset(self, generation: int) -> Indices:
        if self.traversal is None:
            return RandomSampling(self.settings, self.n_cases).subset(generation)
        return self.traversal.picks(self.size, stream_for("cases", self.settings.seed, generation))

    @property
    def nbytes(self) -> int:
        return self.excluded.nbytes + (self.traversal.nbytes if self.traversal else 0)

    def work(self, lesson: Lesson | None = None) -> int:
        individuals = lesson["errors"].size // self.n_cases if lesson else self.n_individuals
        size = min(self.size, self.n_cases)
        # Pruning leaves each case a number of picks to be compared with that about doubles with
        # each individual, until it is compared with them all.
        comparisons = min(size, 4 << min(individuals, size.bit_length()))
        return self.n_cases * (ORDERING_WORK + individuals * comparisons)

    def _with_cases_alike(
        self, warnings: tuple[SamplingWarning, ...]
    ) -> tuple[SamplingWarning, ...]:
        """If the values are equal, the cut is tied too, and its warning says both."""
        advice = "Check that errors has each case's own value, and not the fitness."
        if self.settings.metric == "hamming":
            advice = (
                f"Check solved_threshold: it is {self.settings.solved_threshold:g}, and a value "
                "that good or better solves a case. Scores of 0 and 1 need 1."
            )
        detail = f"All cases look alike to these individuals, so the subset is random. {advice}"
        if self.settings.metric != "hamming" and warnings and warnings[-1].code == "tie_at_cut":
            return (*warnings[:-1], replace(warnings[-1], detail=f"{warnings[-1].detail} {detail}"))
        return (*warnings, SamplingWarning(CASES_ALIKE, detail))


METHOD = InformedSampling
