"""`roids.Session`: a sampler in this process that follows a population through its generations."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Never, Self

from numpy.typing import NDArray

from roids.sampling import pickling
from roids.sampling.core import SessionCore
from roids.sampling.findings import CaseCounts, Findings, count_cases
from roids.sampling.host import ThisProcess
from roids.sampling.memory import MemoryStorage
from roids.sampling.methods.base import Method
from roids.sampling.order import Indices
from roids.sampling.plan import Plan
from roids.sampling.rules import check_can_rewind
from roids.sampling.schedule import NextRefresh
from roids.sampling.settings import (
    DEFAULT_MEASURE_RATE,
    DEFAULT_PARENT_RATE,
    INTEGER_LIMIT,
    Aggregate,
    Count,
    Direction,
    Generation,
    Layout,
    MethodName,
    Metric,
    SessionSettings,
    Settings,
    Transform,
    split_arguments,
)
from roids.sampling.stateless import Reply, reply_of
from roids.sampling.strata import labels_of

# As in the SDK, so that a local and a remote session count the same generations as served.
_MOST_GENERATIONS_AHEAD = 100
_MOST_INDICES_AHEAD = 2_000_000
# `cases` and `tell` show no reply, and these say that the session is not doing its job.
_LOUD_WARNINGS = ("no_usable_errors", "cases_alike", "wild_individual")


@dataclass(frozen=True)
class SessionReply(Reply):
    """What `POST /sessions/{id}/downsample` answers, as objects."""

    next_refresh: NextRefresh | None


class _Call(Settings):
    generation: Generation
    count: Count = 1


def _checked(generation: int) -> int:
    is_plain = type(generation) is int and 0 <= generation < INTEGER_LIMIT
    return generation if is_plain else _Call.parse({"generation": generation}).generation


class _Cases(Settings):
    n_cases: Count


class _Shape(_Cases):
    population_size: Count
    first_generation: Generation = 0
    keep_refreshes: Count | None = None


class _Refresh:
    """Pickles of the first format name this class."""


class Session:
    """Picks each generation's cases. A session on a server gives the same subsets.

    Pickle it with your checkpoint. Use it from one thread at a time. None stands for a setting's
    default, and `roids.downsample` explains the settings that are not listed here.

    Args:
        n_cases: How many training cases there are.
        population_size: How many members the population has.
        method: "adaptive" learns from what you `tell` it which cases are hard and which are wrong,
            and chooses its subsets' size. `roids.downsample` explains the other three.
        first_generation: The number of your first generation.
        keep_refreshes: Keep only this many of the latest refreshes' errors, so that a pickle stays
            small. By default all are kept, and any generation can be asked for again.
        parent_rate: The share of the population that a refresh evaluates on all cases.
        refresh_interval: A refresh is due at each multiple of this many generations.
        parents: How many members a refresh evaluates, in place of `parent_rate`.
        measure_rate: The largest share of all evaluations that "adaptive" may ask to have
            measured. At 0 it learns from the subsets alone.

    Raises:
        InvalidInputError: A setting is unknown or out of bounds.
    """

    def __init__(
        self,
        *,
        n_cases: int,
        population_size: int,
        method: MethodName = "roids",
        rate: float | None = None,
        size: int | None = None,
        outlier_rate: float | Literal["auto"] = 0.05,
        metric: Metric = "euclidean",
        solved_threshold: float = 0.0,
        transform: Transform = "none",
        direction: Direction = "minimize",
        failure_threshold: float | None = None,
        layout: Layout = "individuals_by_cases",
        index_base: int = 0,
        seed: int | str | None = None,
        parent_rate: float = DEFAULT_PARENT_RATE,
        refresh_interval: int = 10,
        first_generation: int = 0,
        keep_refreshes: int | None = None,
        strata: Iterable[Any] | None = None,
        always: Iterable[int] | None = None,
        aggregate: Aggregate = "mean",
        parents: int | None = None,
        measure_rate: float = DEFAULT_MEASURE_RATE,
        **unknown: Never,
    ) -> None:
        others, settings = split_arguments(locals(), SessionSettings)
        shape = _Shape.parse({name: others[name] for name in _Shape.model_fields})
        labels = None if strata is None else labels_of(strata, shape.n_cases)
        plan = Plan(**vars(shape), settings=settings, strata=labels).checked()
        self._open(MemoryStorage(plan), range(0), plan.first_generation)

    def _open(self, storage: MemoryStorage, drawn_ahead: range, next_generation: int) -> None:
        self._storage = storage
        self._core = SessionCore(storage, ThisProcess())
        self._drawn_ahead = drawn_ahead
        self._next_generation = next_generation  # The caller's: later ones may be drawn already.
        self._warned: set[str] = set()
        self.population_size = storage.plan.population_size
        self.first_generation = storage.plan.first_generation
        self.keep_refreshes = storage.plan.keep_refreshes
        self.settings = storage.plan.settings

    @property
    def n_cases(self) -> int:
        """How many cases there are, with those that `grow` has added."""
        return self._storage.plan.latest_n_cases

    @property
    def latest_generation(self) -> int | None:
        """The highest generation served, or None before the first."""
        return self._storage.latest_generation

    @property
    def next_refresh(self) -> NextRefresh | None:
        """When errors are next due, and from which parents. None for "rds" and "adaptive"."""
        return self._due_at(self.latest_generation or 0)

    def cases(
        self, generation: int, errors_of: Callable[[list[int]], Any] | None = None
    ) -> list[int]:
        """The cases on which to evaluate this generation.

        Every generation up to the next refresh is drawn at once, and all of them count as served.

        Args:
            generation: Its number. The same number gives the same cases again.
            errors_of: Called with a list of members of the population when a refresh is due. It
                gives their errors on all cases, a row for each member. "roids" and "ids" need it.
        """
        generation = _checked(generation)
        if generation not in self._drawn_ahead:
            due = None if errors_of is None else self._due_at(generation)
            errors = None
            if errors_of is not None and due is not None and generation >= due.generation:
                errors = errors_of(due.parents)
            served = self._core.serve(generation, errors, self._count_ahead(generation))
            self._drawn_ahead = range(generation, max(served.subsets) + 1)
            self._warn(served.method)
        self._reach(generation)
        return self._numbered(self._storage.served[generation])

    def tell(
        self,
        generation: int,
        errors: Any,
        measure: Callable[[Indices, Indices], Any] | None = None,
    ) -> None:
        """Tell an adaptive session how a generation did, before you ask for the next one's cases.

        Args:
            generation: Its number. Telling the same values again changes nothing.
            errors: A row for each member with a value for each of the generation's cases, or one
                fitness for each member. With a `transform`, the rows are signed residuals, which
                work best. A masked array's masked cells were not evaluated.
            measure: Called now and then with an array of those members and an array of cases. It
                gives their errors in the same way, a row for each member. Without it, the session
                learns from the subsets alone.
        """
        generation = _checked(generation)
        heard = self._core.telling.tell(generation, errors)
        self._reach(generation)
        if heard.request is not None and measure is not None:
            members, cases = (each + self.settings.index_base for each in heard.request)
            heard = self._core.telling.measure(generation, measure(members, cases))
        self._warn(heard.method)

    def findings(self) -> Findings:
        """The cases that an adaptive session takes for wrong or hard, and what it has saved."""
        return self._core.telling.findings()

    def grow(self, n_cases: int, strata: Iterable[Any] | None = None) -> Self:
        """Add cases at the end, from the next generation on. "roids" and "ids" then refresh.

        Args:
            n_cases: The new total.
            strata: The new cases' labels, in a session with strata. By default they form their own.
        """
        storage, generation = self._storage, self._next_generation
        latest = storage.refreshes[-1].generation if storage.refreshes else None
        total = _Cases.parse({"n_cases": n_cases}).n_cases
        plan = storage.plan.grown(generation, total, strata, latest)
        if plan is not storage.plan:
            self.rewind(generation)
            storage.plan = plan
        return self

    def downsample(self, generation: int, errors: Any = None, *, count: int = 1) -> SessionReply:
        """One call, with its whole reply: also the excluded cases and the warnings.

        Args:
            generation: The first generation to serve.
            errors: The errors of `next_refresh.parents` on all cases, if they are due.
            count: How many generations in a row. It stops short of the next refresh.
        """
        call = _Call.parse({"generation": generation, "count": count})
        served = self._core.serve(call.generation, errors, call.count)
        self._reach(max(served.subsets))
        reply = reply_of(served.method, served.subsets)
        return SessionReply(**vars(reply), next_refresh=served.next_refresh)

    def rewind(self, generation: int) -> Self:
        """Forget this generation and all later ones, as after a restart from a checkpoint."""
        generation = _checked(generation)
        before = self._storage.standing(generation - 1).refresh
        check_can_rewind(self._storage.plan, generation, before is None or before.is_kept)
        self._storage.rewind(generation)
        self._next_generation = min(self._next_generation, generation)
        self._drawn_ahead = range(0)
        return self

    def case_counts(self) -> CaseCounts:
        """How often each case was picked, and how often excluded."""
        return count_cases(self._storage.history(), self.n_cases)

    def __getstate__(self) -> dict[str, Any]:
        own = {"_drawn_ahead": self._drawn_ahead, "_next_generation": self._next_generation}
        return pickling.state_of(self._storage) | own

    def __setstate__(self, state: dict[str, Any]) -> None:
        storage = pickling.storage_of(state)
        following = max(storage.served, default=-1) + 1
        self._open(storage, state["_drawn_ahead"], state.get("_next_generation", following))

    def _reach(self, generation: int) -> None:
        self._next_generation = max(self._next_generation, generation + 1)

    def _warn(self, method: Method) -> None:
        for warning in method.warnings:
            if warning.code in _LOUD_WARNINGS and warning.code not in self._warned:
                self._warned.add(warning.code)
                warnings.warn(warning.detail, stacklevel=3)

    def _due_at(self, generation: int) -> NextRefresh | None:
        standing = self._storage.standing(generation)
        latest = standing.refresh.generation if standing.refresh else None
        if latest is not None and standing.following_refresh is not None:
            latest = standing.following_refresh
        return standing.plan.schedule.next_refresh(latest)

    def _count_ahead(self, generation: int) -> int:
        interval = self.settings.refresh_interval
        most = max(1, _MOST_INDICES_AHEAD // self.settings.subset_size(self.n_cases))
        return min(interval - generation % interval, _MOST_GENERATIONS_AHEAD, most)

    def _numbered(self, cases: NDArray[Any]) -> list[int]:
        numbers: list[int] = (cases + self.settings.index_base).tolist()
        return numbers
