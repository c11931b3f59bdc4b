"""`roids.Session`: a sampler in this process that follows a population through its generations."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.matrix import as_matrix
from roids.sampling.pool import CasePool, check_subset_fits, refresh
from roids.sampling.schedule import NextRefresh, Schedule
from roids.sampling.settings import Count, Generation, SessionSettings, Settings
from roids.sampling.stateless import Reply, SamplingOptions, Subset

# As in the SDK, so that a local and a remote session count the same generations as served.
_MOST_GENERATIONS_AHEAD = 100
_MOST_INDICES_AHEAD = 2_000_000

_GENERATION = attrgetter("generation")


class SessionOptions(SamplingOptions, total=False):
    """SessionSettings as keyword arguments."""

    parent_rate: float
    refresh_interval: int


@dataclass(frozen=True)
class SessionReply(Reply):
    """What `POST /sessions/{id}/downsample` answers, as objects."""

    next_refresh: NextRefresh | None


@dataclass(frozen=True)
class CaseCounts:
    """For each case, in how many of the generations it was picked, and in how many excluded."""

    generations: int
    included: list[int]
    excluded: list[int]


class _Shape(Settings):
    n_cases: Count
    population_size: Count
    first_generation: Generation = 0
    keep_refreshes: Count | None = None


class _Call(Settings):
    generation: Generation
    count: Count = 1


@dataclass
class _Refresh:
    generation: int
    digest: bytes
    matrix: NDArray[np.float64] | None  # None once `keep_refreshes` has dropped it.
    excluded: NDArray[np.int64]


class Session:
    """The SDK's session without a server: the same calls give the same subsets.

    It can be pickled with a checkpoint. It holds every refresh's errors, or with `keep_refreshes`
    only that many of the latest. Use it from one thread at a time.
    """

    def __init__(
        self,
        *,
        n_cases: int,
        population_size: int,
        first_generation: int = 0,
        keep_refreshes: int | None = None,
        **settings: Unpack[SessionOptions],
    ) -> None:
        shape = _Shape.parse(
            {
                "n_cases": n_cases,
                "population_size": population_size,
                "first_generation": first_generation,
                "keep_refreshes": keep_refreshes,
            }
        )
        self.n_cases = shape.n_cases
        self.population_size = shape.population_size
        self.first_generation = shape.first_generation
        self.keep_refreshes = shape.keep_refreshes
        self.settings = SessionSettings.parse(settings)
        check_subset_fits(self.settings, self.n_cases)
        self._refreshes: list[_Refresh] = []
        self._served: dict[int, NDArray[np.unsignedinteger[Any]]] = {}
        self._drawn_ahead = range(0)
        self._indexed: tuple[bytes, CasePool] | None = None

    @property
    def latest_generation(self) -> int | None:
        """The highest generation served, or None before the first."""
        return max(self._served, default=None)

    @property
    def next_refresh(self) -> NextRefresh | None:
        """When errors are next due, and from which parents. None for "rds"."""
        return self._due_after(self._refreshes[-1] if self._refreshes else None)

    def cases(
        self, generation: int, errors_of: Callable[[list[int]], Any] | None = None
    ) -> list[int]:
        """The cases on which to evaluate this generation.

        When a refresh is due, `errors_of(parents)` must give the errors of those members of the
        population on all cases. Every generation up to the next refresh is drawn at once, and
        all of them count as served.
        """
        generation = self._checked(generation).generation
        if generation not in self._drawn_ahead:
            due = self._due_after(self._latest_refresh_at(generation))
            errors = None
            if errors_of is not None and due is not None and generation >= due.generation:
                errors = errors_of(due.parents)
            self._drawn_ahead, _ = self._serve(generation, errors, self._count_ahead(generation))
        return self._numbered(self._served[generation])

    def downsample(self, generation: int, errors: Any = None, *, count: int = 1) -> SessionReply:
        """One call, with its whole reply: also the excluded cases and the warnings."""
        call = self._checked(generation, count)
        generations, pool = self._serve(call.generation, errors, call.count)
        return SessionReply(
            [Subset(each, self._numbered(self._served[each])) for each in generations],
            self._numbered(pool.excluded),
            self.settings,
            list(pool.warnings),
            self._due_after(self._latest_refresh_at(call.generation)),
        )

    def rewind(self, generation: int) -> Self:
        """Forget this generation and all later ones, as after a restart from a checkpoint."""
        generation = _Call.parse({"generation": generation}).generation
        del self._refreshes[bisect_left(self._refreshes, generation, key=_GENERATION) :]
        self._served = {each: cases for each, cases in self._served.items() if each < generation}
        self._drawn_ahead = range(0)
        return self

    def case_counts(self) -> CaseCounts:
        """How often each case was picked, and how often excluded."""
        included, excluded = np.zeros((2, self.n_cases), np.int64)
        for generation, cases in self._served.items():
            included[cases] += 1
            if source := self._latest_refresh_at(generation):
                excluded[source.excluded] += 1
        return CaseCounts(len(self._served), included.tolist(), excluded.tolist())

    def __getstate__(self) -> dict[str, Any]:
        # The index is large, its layout is internal, and the errors give it back.
        return {**vars(self), "_indexed": None}

    def _checked(self, generation: int, count: int = 1) -> _Call:
        call = _Call.parse({"generation": generation, "count": count})
        if call.generation < self.first_generation:
            raise InvalidInputError(
                "generation_too_early",
                f"generation is {generation}, but the session's first_generation is "
                f"{self.first_generation}. Start from there.",
            )
        return call

    def _serve(self, generation: int, errors: Any, count: int) -> tuple[range, CasePool]:
        end = generation + count
        if self.settings.method == "rds":
            pool = refresh(errors, self.settings, self.n_cases)
        else:
            if errors is not None:
                self._take(generation, errors)
            source, pool = self._in_force(generation)
            following = self._refreshes[self._refreshes_up_to(generation) :][:1]
            due = self._schedule.due_after(source.generation)
            end = min(end, due, *map(_GENERATION, following))
        compact = np.min_scalar_type(self.n_cases)
        for each in range(generation, end):
            if each not in self._served:
                self._served[each] = pool.subset(each).astype(compact)
        return range(generation, end), pool

    def _take(self, generation: int, errors: Any) -> None:
        """Make a refresh from `errors`, unless the generation is already served from them."""
        # A copy, in which equal errors have equal bytes however a failure or a zero was written.
        matrix = np.add(as_matrix(errors), 0.0, order="C")
        matrix[~np.isfinite(matrix)] = np.nan
        digest = str(matrix.shape).encode() + hashlib.sha256(matrix.data).digest()
        new = _Refresh(generation, digest, matrix, self._pool(digest, matrix).excluded)

        latest = self.latest_generation
        if latest is None or generation > latest:
            self._refreshes.append(new)
            if self.keep_refreshes is not None and len(self._refreshes) > self.keep_refreshes:
                self._refreshes[-self.keep_refreshes - 1].matrix = None
            return
        old = self._latest_refresh_at(generation)
        if (
            old is None
            or old.digest != new.digest
            or generation >= self._schedule.due_after(old.generation)
        ):
            raise ConflictError(
                "generation_conflict",
                f"errors is new for generation {generation}, but the session has served generation "
                f"{latest}. To go back, call rewind({generation}), and give the errors again.",
            )

    def _in_force(self, generation: int) -> tuple[_Refresh, CasePool]:
        source = self._latest_refresh_at(generation)
        due = self._schedule.due_after(source.generation if source else None)
        if source is None or generation >= due:
            raise ConflictError(
                "errors_required",
                f"generation {generation} needs errors, which are due since generation {due}. "
                "Pass errors_of, a function that returns the given parents' errors on all cases.",
            )
        if source.matrix is None:
            raise ConflictError(
                "history_expired",
                f"generation {generation} needs the errors of generation {source.generation}, "
                f"which are gone because keep_refreshes is {self.keep_refreshes}. Ask for a later "
                f"generation, or rewind to generation {source.generation} and give errors.",
            )
        return source, self._pool(source.digest, source.matrix)

    def _pool(self, digest: bytes, matrix: NDArray[np.float64]) -> CasePool:
        if self._indexed is None or self._indexed[0] != digest:
            self._indexed = digest, refresh(matrix, self.settings, self.n_cases)
        return self._indexed[1]

    @property
    def _schedule(self) -> Schedule:
        return Schedule(self.settings, self.population_size, self.first_generation)

    def _due_after(self, source: _Refresh | None) -> NextRefresh | None:
        return self._schedule.next_refresh(source.generation if source else None)

    def _refreshes_up_to(self, generation: int) -> int:
        return bisect_right(self._refreshes, generation, key=_GENERATION)

    def _latest_refresh_at(self, generation: int) -> _Refresh | None:
        count = self._refreshes_up_to(generation)
        return self._refreshes[count - 1] if count else None

    def _count_ahead(self, generation: int) -> int:
        interval = self.settings.refresh_interval
        most = max(1, _MOST_INDICES_AHEAD // self.settings.subset_size(self.n_cases))
        return min(interval - generation % interval, _MOST_GENERATIONS_AHEAD, most)

    def _numbered(self, cases: NDArray[Any]) -> list[int]:
        numbers: list[int] = (cases + self.settings.index_base).tolist()
        return numbers
