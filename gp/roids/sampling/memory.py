"""A session's records in this process."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.sampling.methods.base import Lesson
from roids.sampling.order import Indices
from roids.sampling.storage import History, NewRefresh, Plan, Refresh, Standing, Subsets


@dataclass
class MemoryStorage:
    """Its dictionaries are by generation."""

    plan: Plan
    refreshes: list[Refresh] = field(default_factory=list)
    lessons: dict[int, Lesson] = field(default_factory=dict)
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

    def lesson(self, refresh: Refresh) -> Lesson | None:
        return self.lessons[refresh.generation]

    def record(self, source: Refresh | NewRefresh | None, subsets: Subsets) -> bool:
        if isinstance(source, NewRefresh):
            self._add(source)
        compact = np.min_scalar_type(self.plan.n_cases)
        self.served.update((each, cases.astype(compact)) for each, cases in subsets.items())
        self.latest_generation = max(self.latest_generation or 0, *subsets)
        return True

    def rewind(self, generation: int) -> None:
        del self.refreshes[bisect_left(self.refreshes, generation, key=_generation_of) :]
        for records in (self.lessons, self.exclusions, self.served):
            for forgotten in [each for each in records if each >= generation]:
                del records[forgotten]
        self.latest_generation = max(self.served, default=None)

    def history(self) -> History:
        sources = (self.standing(generation).refresh for generation in self.served)
        refreshed_at = (source.generation if source else None for source in sources)
        subsets = zip(refreshed_at, self.served.values(), strict=True)
        return History(subsets, self.exclusions.items())

    def _add(self, new: NewRefresh) -> None:
        generation = new.refresh.generation
        self.refreshes.append(new.refresh)
        self.lessons[generation], self.exclusions[generation] = new.lesson, new.excluded
        keep = self.plan.keep_refreshes
        if keep is not None and len(self.refreshes) > keep:
            expired = self.refreshes[-keep - 1]
            self.refreshes[-keep - 1] = replace(expired, is_kept=False)
            self.lessons.pop(expired.generation, None)


def _generation_of(refresh: Refresh) -> int:
    return refresh.generation
