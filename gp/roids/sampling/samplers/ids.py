"""Informed down-sampling (Boldi et al.): pick cases on which the parents' errors differ most."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Floats, Indices
from roids.sampling.samplers.method import ORDERING_WORK, Draw, Method
from roids.sampling.samplers.rds import RandomSampling
from roids.sampling.samplers.traversal import Traversal, arrange
from roids.sampling.values.case_errors import CASES_ALIKE, CaseErrors, SamplingWarning
from roids.streams import stream_for

_SAMPLE = 256  # About so many cases show how the losses are spread.

Exclusion = tuple[NDArray[np.bool_], tuple[SamplingWarning, ...]]


@dataclass(frozen=True)
class InformedSampling(Method):
    refreshes = True

    n_individuals: int = 0
    traversal: Traversal | None = None  # None without usable errors: subsets are then random.
    errors: CaseErrors | None = None

    def measured(self, cases: Indices, errors: Floats) -> Self:
        """Lines 4 to 6 of the paper's Algorithm 1: drop the likely outliers, arrange the rest."""
        return self._arranged(CaseErrors(errors, self.settings))

    def _arranged(self, errors: CaseErrors) -> Self:
        if errors.n_individuals == 0:
            self._random.check_subset_fits()
            return replace(self, warnings=tuple(errors.warnings))
        self.check_subset_fits()
        is_excluded, warnings = self.exclude(errors)
        kept = np.flatnonzero(~is_excluded)
        euclidean, coordinates = self.settings.metric == "euclidean", errors.coordinates(kept)
        is_alike = self.size < len(kept) and all(row.min() == row.max() for row in coordinates)
        if is_alike and not errors.are_passes:  # Programs may well pass all cases, or none.
            warnings = self._with_cases_alike(warnings)
        return replace(
            self,
            excluded=np.flatnonzero(is_excluded),
            warnings=(*errors.warnings, *warnings),
            n_individuals=errors.n_individuals,
            traversal=arrange(coordinates, kept, self.size, euclidean=euclidean),
            errors=errors,
        )

    def exclude(self, errors: CaseErrors) -> Exclusion:
        """Which cases no subset may hold, and what the caller should know of that choice."""
        return np.zeros(self.n_cases, np.bool_), ()

    def draw(self, generation: int) -> Draw:
        cases = self.ask(generation)
        return Draw(cases, self._weights(cases) if self.traversal else None)

    def ask(self, generation: int) -> Indices:
        if self.traversal is None:
            return self._random.ask(generation)
        return self.traversal.picks(self.size, stream_for("cases", self.settings.seed, generation))

    def _weights(self, cases: Indices) -> Floats | None:
        """A pick stands for itself, and for the cases to whose loss its own is nearest."""
        assert self.errors is not None
        own, usual = np.fmin(self.errors.losses(cases), np.inf), self._usual_losses
        levels = np.sort(own)
        first, after = levels.searchsorted(own), levels.searchsorted(own, "right")
        ends = np.concatenate(
            [[0], usual.searchsorted(levels[:-1] / 2 + levels[1:] / 2), [len(usual)]]
        )
        shares = (ends[after] - ends[first]) / (after - first) / len(usual)
        return np.asarray(1 + shares * (self.n_cases - len(self.excluded) - len(cases)))

    @cached_property
    def _usual_losses(self) -> Floats:
        assert self.errors is not None
        is_kept, step = np.ones(self.n_cases, np.bool_), (self.n_cases // _SAMPLE) | 1
        is_kept[self.excluded] = False
        return np.sort(self.errors.losses(np.flatnonzero(is_kept)[::step]))

    @cached_property
    def excluded_loss(self) -> tuple[float, float]:
        """As the parents' errors show it."""
        if self.errors is None or not len(self.excluded):
            return 0.0, 0.0
        losses = self.errors.losses(self.excluded) / self.n_cases
        return np.count_nonzero(~np.isnan(losses)) / self.n_cases, float(np.nansum(losses))

    @property
    def n_examined(self) -> int:
        return self.n_cases if self.errors else 0

    @property
    def nbytes(self) -> int:
        own = 8 * self.n_cases * (self.n_individuals + 1)
        return own + (self.traversal.nbytes if self.traversal else 0)

    def work(self, n_measured: int = 0) -> int:
        individuals = n_measured // self.n_cases or self.n_individuals
        size = min(self.size, self.n_cases)
        # Pruning leaves each case a number of picks to be compared with that about doubles with
        # each individual, until it is compared with them all.
        comparisons = min(size, 4 << min(individuals, size.bit_length()))
        return self.n_cases * (ORDERING_WORK + individuals * comparisons)

    @property
    def _random(self) -> RandomSampling:
        return RandomSampling(settings=self.settings, n_cases=self.n_cases)

    def _with_cases_alike(
        self, warnings: tuple[SamplingWarning, ...]
    ) -> tuple[SamplingWarning, ...]:
        """If the values are equal, the cut is tied too, and its warning says both."""
        advice = "Check that errors has each case's own value, and not the fitness."
        if self.settings.metric == "hamming":
            advice = (
                f"Check solved_threshold: it is {self.settings.solved_threshold:g}, and a value "
                "that good or better solves a case."
            )
        detail = f"All cases look alike to these individuals, so the subset is random. {advice}"
        if self.settings.metric != "hamming" and warnings and warnings[-1].code == "tie_at_cut":
            return (*warnings[:-1], replace(warnings[-1], detail=f"{warnings[-1].detail} {detail}"))
        return (*warnings, SamplingWarning(CASES_ALIKE, detail))


SAMPLER = InformedSampling
