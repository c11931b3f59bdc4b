"""All that the method knows, and its stored form."""

from abc import ABC
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive import pacing
from roids.sampling.samplers.adaptive.drawing import NO_CASES, among
from roids.sampling.samplers.adaptive.judging import HARD, relative
from roids.sampling.samplers.adaptive.losses import Floats
from roids.sampling.samplers.adaptive.observed import Observed
from roids.sampling.samplers.adaptive.pacing import Counters, Tally
from roids.sampling.samplers.adaptive.pool import Pool
from roids.sampling.samplers.adaptive.spreads import Spreads
from roids.sampling.samplers.base import ORDERING_WORK, Sampler, State

_FORMAT = 2  # Of a snapshot and the summaries that follow it.
_WORK_PER_MEASURED = 7000  # For each value, with the search for neighbours.

_Record = TypeVar("_Record", bound=NamedTuple)


@dataclass(frozen=True)
class AdaptiveState(Sampler, ABC):
    """It goes by the spreads, or else by the pool, or until that is measured by the notes."""

    tally: Tally = Tally()  # noqa: RUF009
    progress: Counters = Counters()  # noqa: RUF009
    pool: Pool = Pool(NO_CASES)  # noqa: RUF009
    notes: Observed = Observed()  # noqa: RUF009
    spreads: Spreads = Spreads()  # noqa: RUF009

    @cached_property
    def goes_by_spread(self) -> bool:
        """Residuals show more than spreads do, and so do errors that have shown outliers."""
        settings = self.settings
        is_signed = settings.transform != "none" and settings.direction == "minimize"
        return settings.selection == "tournament" and not (is_signed or self.spreads.has_outliers)

    @cached_property
    def size(self) -> int:
        if self.settings.rate or self.settings.size:
            return self.settings.subset_size(self.n_cases)
        if self.goes_by_spread:
            own = pacing.size_by_spread(self.progress, self.n_cases)
        elif self.settings.selection == "lexicase":
            own = pacing.size_for_lexicase(self.n_cases)
        else:
            own = pacing.subset_size(self.progress, self.n_cases, self.pool.is_pass_fail)
        n_always, n_strata = len(set(self.settings.always or ())), len(self.strata_to_cover)
        wanted = n_always + max(own, n_strata + own // 2)
        return max(min(wanted, self.n_cases - len(self.excluded)), n_always + n_strata, 1)

    @property
    def hard(self) -> Indices:
        cases, hardness = self._hardness()
        places = np.flatnonzero(hardness >= HARD)
        return cases[places[np.argsort(-hardness[places], kind="stable")]]

    @property
    def n_hard(self) -> int:
        return int(np.count_nonzero(self._hardness()[1] >= HARD))

    @property
    def n_examined(self) -> int:
        if self.pool.measurements:
            return min(self.progress.pooled, self.progress.n_known)
        return len(self._hardness()[0])

    @property
    def nbytes(self) -> int:
        records = (self.pool, self.notes, self.spreads, [self.excluded, self.strata])
        return sum(
            each.nbytes for record in records for each in record if isinstance(each, np.ndarray)
        )

    def work(self, n_measured: int = 0) -> int:
        n_ordered = self.size if self.strata is None else self.n_cases
        return ORDERING_WORK * n_ordered + _WORK_PER_MEASURED * n_measured

    def snapshot(self) -> State:
        records: dict[str, Any] = {
            "progress": self.progress,
            "pool": self.pool,
            "notes": self.notes,
            "spreads": self.spreads,
        }
        return {
            "format": np.array(_FORMAT),
            "excluded": self.excluded,
            "tally": np.array(self.tally, np.float64),
            **{
                _stored_name(name, field): np.asarray(value)
                for name, record in records.items()
                for field, value in zip(record._fields, record, strict=True)
            },
        }

    def _restored(self, snapshot: State) -> Self:
        def read(name: str, kind: type[_Record]) -> _Record:
            arrays: list[Any] = [snapshot[_stored_name(name, field)] for field in kind._fields]
            return kind._make(each if each.ndim else each.item() for each in arrays)

        return replace(
            self,
            excluded=snapshot["excluded"],
            tally=Tally(*map(int, snapshot["tally"][:2])),
            progress=read("progress", Counters),
            pool=read("pool", Pool),
            notes=read("notes", Observed),
            spreads=read("spreads", Spreads) if snapshot["format"] > 1 else Spreads(),
        )

    def _hardness(self) -> tuple[Indices, Floats]:
        if self.goes_by_spread:
            return self.spreads.cases, relative(self.spreads.levels)
        source = self.pool if self.pool.measurements else self.notes
        return source.cases, source.hardness

    def _without_always(self, cases: Indices) -> Indices:
        return cases[~among(cases, self.always)] if self.settings.always else cases


def _stored_name(record: str, field: str) -> str:
    return f"{record}_{'is_graded' if field == 'is_pass_fail' else field}"
