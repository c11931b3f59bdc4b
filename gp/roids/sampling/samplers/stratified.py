"""`strata` and `always` for a method that knows of neither: one copy of it for each stratum."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from roids.sampling.order import Floats, Indices
from roids.sampling.samplers.method import ORDERING_WORK, Draw, Method
from roids.sampling.values.case_errors import CASES_ALIKE, CaseErrors, SamplingWarning

_OF_THE_WHOLE = {"failed_cases", "dropped_individuals", "no_usable_errors", CASES_ALIKE}
_WORK_OF_A_CALL = 2000 * ORDERING_WORK  # What a stratum costs, however few its cases.

Part = tuple[Indices, Method]


@dataclass(frozen=True, kw_only=True)
class Stratified(Method):
    """The `always` cases lead a subset. Each stratum has one place, and a share of the rest."""

    kind: type[Method]
    learnt: tuple[Part, ...] | None = None

    def measured(self, cases: Indices, errors: Floats) -> Self:
        self.check_subset_fits()
        warnings = CaseErrors(errors, self.settings).warnings
        parts = tuple(
            (own, sampler.measured(cases[: len(own)], errors[:, own]))
            for own, sampler in self._parts
        )
        excluded = [self.excluded[:0], *(own[sampler.excluded] for own, sampler in parts)]
        return replace(
            self,
            learnt=parts,
            excluded=np.sort(np.concatenate(excluded)),
            warnings=(*warnings, *_warnings_of(parts)),
        )

    def draw(self, generation: int) -> Draw:
        cases, weights = [self.always], [np.ones(len(self.always))]
        for own, sampler in self.learnt or self._parts:
            draw = sampler.draw(generation)
            cases.append(own[draw.cases])
            weights.append(draw.weights * (len(own) - len(sampler.excluded)))
        return Draw(np.concatenate(cases), np.concatenate(weights))

    @property
    def excluded_loss(self) -> tuple[float, float]:
        parts = [np.multiply(each.excluded_loss, len(own)) for own, each in self.learnt or ()]
        share, loss = sum(parts, np.zeros(2)) / self.n_cases
        return float(share), float(loss)

    def with_size(self, size: int) -> Self:
        resized = super().with_size(size)
        if self.learnt is None:
            return resized
        resized.check_subset_fits()
        known = {int(cases[0]): sampler for cases, sampler in self.learnt}
        parts = [(c, known.get(int(c[0]), s).with_size(s.size)) for c, s in resized._parts]
        for _, sampler in parts:
            sampler.check_subset_fits()
        return replace(resized, learnt=tuple(parts))

    @property
    def n_outliers(self) -> int:
        return sum(self._blank(len(cases)).n_outliers for cases in self._groups)

    @property
    def n_examined(self) -> int:
        return sum(each.n_examined for _, each in self.learnt or ())

    @property
    def nbytes(self) -> int:
        return sum(cases.nbytes + each.nbytes for cases, each in self.learnt or ())

    def work(self, n_measured: int = 0) -> int:
        n_strata = 1 if self.strata is None else int(self.strata.max()) + 1
        if self.learnt is not None:
            return n_strata * _WORK_OF_A_CALL + sum(each.work() for _, each in self.learnt)
        return n_strata * _WORK_OF_A_CALL + self._blank(self.n_cases).work(n_measured)

    def _blank(self, n_cases: int) -> Method:
        return self.kind(settings=self.settings, n_cases=n_cases)

    @cached_property
    def _groups(self) -> list[Indices]:
        """Each stratum's cases, without the `always` ones."""
        strata = np.zeros(self.n_cases, np.int64) if self.strata is None else self.strata
        free = np.delete(np.arange(self.n_cases), self.always)
        free = free[np.argsort(strata[free], kind="stable")]
        return np.split(free, np.cumsum(np.bincount(strata[free], minlength=strata.max() + 1))[:-1])

    @cached_property
    def _parts(self) -> tuple[Part, ...]:
        shared = {"rate": None, "always": None}
        parts = []
        for stratum, (cases, size) in enumerate(zip(self._groups, self._sizes(), strict=True)):
            if size:
                own = {"size": size, "seed": f"{self.settings.seed}:{stratum}"}
                settings = self.settings.model_copy(update=shared | own)
                parts.append((cases, self.kind(settings=settings, n_cases=len(cases))))
        return tuple(parts)

    def _sizes(self) -> list[int]:
        """The spare places go by the strata's spare cases, rounded by the largest remainders."""
        least = np.zeros(len(self._groups), np.int64)
        least[self.strata_to_cover] = 1
        kept = [len(each) - self._blank(len(each)).n_outliers for each in self._groups]
        spare, places = np.array(kept) - least, self.size - len(self.always) - int(least.sum())
        shares, remainders = np.divmod(spare * places, max(1, int(spare.sum())))
        shares[np.argsort(-remainders, kind="stable")[: places - shares.sum()]] += 1
        sizes: list[int] = (least + shares).tolist()
        return sizes


def _warnings_of(parts: tuple[Part, ...]) -> list[SamplingWarning]:
    """One of each kind. Cases look alike only if they do so in every stratum."""
    by_part = [{each.code: each for each in sampler.warnings} for _, sampler in parts]
    kinds = {code: each for part in reversed(by_part) for code, each in part.items()}
    warnings = [
        SamplingWarning(code, f"In a stratum: {each.detail}") if len(parts) > 1 else each
        for code, each in kinds.items()
        if code not in _OF_THE_WHOLE
    ]
    several = [part for part, (cases, _) in zip(by_part, parts, strict=True) if len(cases) > 1]
    if several and all(CASES_ALIKE in part for part in several):
        warnings.append(kinds[CASES_ALIKE])
    return warnings
