"""What a session keeps, and the interface of whatever keeps it: memory or a database.

A call reads a `Standing`, computes, and then records what it served. Recording fails if a refresh
or a rewind came in between, and the call starts over.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from roids.sampling.methods.base import Lesson
from roids.sampling.order import Indices
from roids.sampling.schedule import Schedule
from roids.sampling.settings import Count, Generation, SessionSettings, Settings

Subsets = Mapping[int, Indices]


class Plan(Settings):
    """All that a session is created with."""

    n_cases: Count
    population_size: Count
    first_generation: Generation = 0
    keep_refreshes: Count | None = None
    settings: SessionSettings

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.settings, self.population_size, self.first_generation)


@dataclass(frozen=True)
class Refresh:
    """A lesson that the session's method has learnt. Equal lessons have equal digests."""

    generation: int
    digest: str
    is_kept: bool = True  # False once `keep_refreshes` has dropped the lesson itself.


@dataclass(frozen=True)
class NewRefresh:
    refresh: Refresh
    lesson: Lesson
    excluded: Indices


@dataclass(frozen=True)
class Standing:
    """A session as seen from one generation."""

    plan: Plan
    latest_generation: int | None
    refresh: Refresh | None  # The latest up to that generation.
    following_refresh: int | None


@dataclass(frozen=True)
class History:
    """Each served subset with the generation of its refresh, and what each refresh excluded."""

    subsets: Iterable[tuple[int | None, NDArray[Any]]]
    exclusions: Iterable[tuple[int, NDArray[Any]]]


class Storage(Protocol):
    """One session's records."""

    def standing(self, generation: int) -> Standing: ...

    def lesson(self, refresh: Refresh) -> Lesson | None:
        """None if it has been dropped since the latest `standing`."""

    def record(self, source: Refresh | NewRefresh | None, subsets: Subsets) -> bool:
        """Count each generation as served, once. False if the latest `standing` is out of date.

        A new refresh is added, and all but the latest `keep_refreshes` lessons are dropped.
        """
