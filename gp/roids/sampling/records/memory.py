"""A session's records in this process."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter

from roids.sampling.order import NO_CASES, Indices
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import (
    History,
    NewUpdate,
    Rewound,
    Stored,
    Subsets,
    Update,
    View,
)
from roids.sampling.samplers.method import State

_NUMBER, _SINCE = attrgetter("number"), attrgetter("since")


@dataclass
class MemoryStorage:
    plan: Plan
    log: list[Update] = field(default_factory=list)
    kept: dict[int, State] = field(default_factory=dict)  # By number, as is the next.
    exclusions: dict[int, Indices] = field(default_factory=dict)
    stored: dict[int, Stored] = field(default_factory=dict)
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
        return {at: self.stored[at] for at in generations if at in self.stored}

    def first_unserved(self, generation: int) -> int:
        return next(at for at in count(generation) if at not in self.stored)

    def excluded(self, listing: int) -> Indices:
        return self.exclusions.get(listing, NO_CASES)

    def updates(self, since: int = 0, generation: int | None = None) -> list[Update]:
        later = self.log[bisect_left(self.log, since, key=_SINCE) :]
        return [each for each in later if generation in (None, each.generation)]

    def states(self, update: Update, first: int, last: int) -> list[State]:
        start = bisect_left(self.log, first, key=_NUMBER)
        stop = bisect_right(self.log, last, key=_NUMBER)
        return [self.kept[each.number] for each in self.log[start:stop]]

    def record(self, view: View, subsets: Subsets, new: NewUpdate | None = None) -> None:
        for generation, each in subsets.items():
            self.stored[generation] = each
            if not each.is_offer:
                self.latest_generation = max(self.latest_generation or 0, generation)
        if new is None:
            return
        update = new.update
        self.log.append(update)
        self.kept[update.number] = new.state
        if update.listing == update.number:
            self.exclusions[update.number] = new.excluded
        if update.base == update.number and (keep := self.plan.n_bases_kept):
            self._keep(keep)

    def rewind(self, view: View, rewound: Rewound) -> None:
        generation, last, tail, self.plan = rewound
        start = bisect_right(self.log, last.number, key=_NUMBER) if last else 0
        for number in {*map(_NUMBER, self.log[start:])} - {*map(_NUMBER, tail)}:
            self.kept.pop(number, None)
            self.exclusions.pop(number, None)
        self.log[start:] = tail
        self.stored = {at: each for at, each in self.stored.items() if at < generation}
        served = (at for at, each in self.stored.items() if not each.is_offer)
        self.latest_generation = max(served, default=None)

    def history(self) -> History:
        served = (each for each in self.stored.values() if not each.is_offer)
        return History(((s.listing, s.draw.cases) for s in served), self.exclusions.items())

    def _keep(self, n_bases: int) -> None:
        for position in reversed(range(len(self.log))):
            if not (update := self.log[position]).is_kept:
                return
            if n_bases:
                n_bases -= update.base == update.number
            else:
                self.log[position] = update._replace(is_kept=False)
                del self.kept[update.number]
