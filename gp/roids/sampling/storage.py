"""What a session keeps, and the interface of whatever keeps it: memory or a database.

A call reads a `Standing`, computes, and then records what it served. Recording fails if a refresh
or a rewind came in between, and the call starts over.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from roids.sampling.methods.base import Lesson
from roids.sampling.order import Indices
from roids.sampling.plan import Plan

Subsets = Mapping[int, Indices]


class Told(NamedTuple):
    """What is kept of a generation that was told, even once its lesson is dropped."""

    digest: str  # Of the values.
    measured_digest: str | None
    evaluations: int  # This and the rest are totals so far.
    measured: int
    saved: int
    n_wrong: int
    n_hard: int


@dataclass(frozen=True)
class Refresh:
    """A lesson that the session's method has learnt. Equal lessons have equal digests.

    A told lesson adds to those before it, back to the one at generation `base`, which is a
    snapshot. Its digest stands for them all.
    """

    generation: int
    digest: str
    is_kept: bool = True  # False once `keep_refreshes` has dropped the lesson itself.
    base: int | None = None
    told: Told | None = None

    @property
    def start(self) -> int:
        """The generation of the first lesson that it needs. That one has its excluded cases."""
        return self.generation if self.base is None else self.base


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
    """Each served subset with the `start` of its refresh, and what each refresh excluded."""

    subsets: Iterable[tuple[int | None, NDArray[Any]]]
    exclusions: Iterable[tuple[int, NDArray[Any]]]


class Storage(Protocol):
    """One session's records."""

    def standing(self, generation: int) -> Standing: ...

    def lessons(self, refresh: Refresh) -> list[Lesson] | None:
        """From its `start` to its own. None if they have changed since the latest `standing`."""

    def record(self, source: Refresh | NewRefresh | None, subsets: Subsets) -> bool:
        """Count each generation as served, once. False if the latest `standing` is out of date.

        A new refresh is added, and all but the latest `keep_refreshes` lessons are dropped.
        """

    def record_told(self, new: NewRefresh, source: Refresh | None, subset: Indices | None) -> bool:
        """Add the lesson, and count `subset` as served from `source`. With none, replace it.

        False if the latest `standing` is out of date, or a later generation has been served.
        Lessons before the latest `keep_refreshes` + 1 snapshots are dropped.
        """

    def told(self) -> list[tuple[int, Told]]:
        """Every generation that was told, in order."""
