"""A session's records in this process."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import islice, takewhile
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import History, NewUpdate, Served, Subsets, Update, View
from roids.sampling.samplers.base import State

_NUMBER, _SINCE = attrgetter("number"), attrgetter("since")


@dataclass
class MemoryStorage:
    plan: Plan
    log: list[Update] = field(default_factory=list)
    kept: dict[int, State] = field(default_factory=dict)  # By number, as is the next.
    exclusions: dict[int, Indices] = field(default_factory=dict)
    served: dict[int, NDArray[Any]] = field(default_factory=dict)
    latest_generation: int | None = None

    def view(self, generation: int) -> View:
        if self.log and self.log[-1].since <= generation:  # As in nearly every call.
            return View(self.plan, self.latest_generation, self.log[-1], None)
        count = bisect_right(self.log, generation, key=_SINCE)
        later = (self.log[at].refreshed_at for at in range(count, len(self.log)))
        following = next((at for at in later if at is not None and at > generation), None)
        update = self.log[count - 1] if count else None
        return View(self.plan, self.latest_generation, update, following)

    def subsets(self, generations: range) -> Subsets:
        return {at: self.served[at].astype(np.int64) for at in generations if at in self.served}

    def updates(self, generation: int | None = None) -> list[Update]:
        later = self.log[bisect_left(self.log, generation or 0, key=_SINCE) :]
        return [each for each in later if generation in (None, each.generation)]

    def states(self, update: Update, first: int, last: int) -> list[State]:
        start = bisect_left(self.log, first, key=_NUMBER)
        stop = bisect_right(self.log, last, key=_NUMBER)
        return [self.kept[each.number] for each in self.log[start:stop]]

    def last_before(self, generation: int, refreshed_at: int) -> Update | None:
        def stays(update: Update) -> bool:
            return update.generation < generation and (update.refreshed_at or 0) < refreshed_at

        return max(takewhile(stays, self.log), default=None)

    def record(self, view: View, served: Served, new: NewUpdate | None = None) -> None:
        for generation, cases in served.subsets.items():
            self.served[generation] = cases.astype(np.min_scalar_type(self.plan.latest_n_cases))
            self.latest_generation = max(self.latest_generation or 0, generation)
        if new is None:
            return
        self.log.append(new.update)
        self.kept[new.update.number] = new.state
        if new.update.base == new.update.number:
            self.exclusions[new.update.number] = new.excluded
            if (keep := self.plan.n_bases_kept) and len(self.exclusions) > keep:
                self._drop_before(next(islice(reversed(self.exclusions), keep - 1, None)))

    def rewind(self, view: View, generation: int, last: Update | None, plan: Plan) -> None:
        first = last.number + 1 if last else 0
        del self.log[bisect_left(self.log, first, key=_NUMBER) :]
        self.kept = {at: each for at, each in self.kept.items() if at < first}
        self.exclusions = {at: each for at, each in self.exclusions.items() if at < first}
        self.served = {at: each for at, each in self.served.items() if at < generation}
        self.latest_generation, self.plan = max(self.served, default=None), plan

    def history(self) -> History:
        sources = (self.view(each).update for each in self.served)
        bases = (source.base if source else None for source in sources)
        return History(zip(bases, self.served.values(), strict=True), self.exclusions.items())

    def _drop_before(self, number: int) -> None:
        for expired in [each for each in self.kept if each < number]:
            position = bisect_left(self.log, expired, key=_NUMBER)
            self.log[position] = self.log[position]._replace(is_kept=False)
            del self.kept[expired]
