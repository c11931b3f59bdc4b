"""A session's records in this process."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.sampling.methods.base import Lesson
from roids.sampling.order import Indices
from roids.sampling.plan import Plan
from roids.sampling.storage import History, NewRefresh, Refresh, Standing, Subsets, Told


@dataclass
class MemoryStorage:
    """Its dictionaries are by generation."""

    plan: Plan
    refreshes: list[Refresh] = field(default_factory=list)
    kept: dict[int, Lesson] = field(default_factory=dict)
    exclusions: dict[int, Indices] = field(default_factory=dict)
    served: dict[int, NDArray[Any]] = field(default_factory=dict)
    latest_generation: int | None = None

    def standing(self, generation: int) -> Standing:
        count = bisect_right(self.refreshes, generation, key=_generation_of)
        return Standing(
            self.plan,
            self.latest_generation,
            self.refreshes[count - 1] if count else None,
            self.refreshes[count].generation if count < len(self.refreshes) else None,
        )

    def lessons(self, refresh: Refresh) -> list[Lesson] | None:
        first = bisect_left(self.refreshes, refresh.start, key=_generation_of)
        stop = bisect_right(self.refreshes, refresh.generation, key=_generation_of)
        return [self.kept[each.generation] for each in self.refreshes[first:stop]]

    def record(self, source: Refresh | NewRefresh | None, subsets: Subsets) -> bool:
        if isinstance(source, NewRefresh):
            self._add(source, self.plan.keep_refreshes)
        compact = np.min_scalar_type(self.plan.latest_n_cases)
        self.served.update((each, cases.astype(compact)) for each, cases in subsets.items())
        self.latest_generation = max(self.latest_generation or 0, *subsets)
        return True

    def record_told(self, new: NewRefresh, source: Refresh | None, subset: Indices | None) -> bool:
        if subset is None:
            self.refreshes.pop()
        elif new.refresh.generation not in self.served:
            self.record(source, {new.refresh.generation: subset})
        self._add(new, self.plan.keep_refreshes and self.plan.keep_refreshes + 1)
        return True

    def told(self) -> list[tuple[int, Told]]:
        return [(each.generation, each.told) for each in self.refreshes if each.told]

    def rewind(self, generation: int) -> None:
        del self.refreshes[bisect_left(self.refreshes, generation, key=_generation_of) :]
        for records in (self.kept, self.exclusions, self.served):
            for forgotten in [each for each in records if each >= generation]:
                del records[forgotten]
        self.latest_generation = max(self.served, default=None)
        self.plan = self.plan.rewound(generation)

    def history(self) -> History:
        sources = (self.standing(each - self.plan.listens).refresh for each in self.served)
        refreshed_at = (source.start if source else None for source in sources)
        subsets = zip(refreshed_at, self.served.values(), strict=True)
        return History(subsets, self.exclusions.items())

    def _add(self, new: NewRefresh, keep: int | None) -> None:
        generation = new.refresh.generation
        self.refreshes.append(new.refresh)
        self.kept[generation] = new.lesson
        if new.refresh.start == generation:
            self.exclusions[generation] = new.excluded
            if keep is not None and len(self.exclusions) > keep:
                self._drop_before(next(islice(reversed(self.exclusions), keep - 1, None)))

    def _drop_before(self, generation: int) -> None:
        for expired in [each for each in self.kept if each < generation]:
            position = bisect_left(self.refreshes, expired, key=_generation_of)
            self.refreshes[position] = replace(self.refreshes[position], is_kept=False)
            del self.kept[expired]


def _generation_of(refresh: Refresh) -> int:
    return refresh.generation
