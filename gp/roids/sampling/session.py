"""`roids.Session`: a sampler in this process that follows a population through its generations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Never, Self

from numpy.typing import NDArray

from roids.sampling import pickling
from roids.sampling.core import CaseCounts, SessionCore, count_cases
from roids.sampling.memory import MemoryStorage
from roids.sampling.methods import method_for
from roids.sampling.methods.base import Lesson, Method
from roids.sampling.schedule import NextRefresh
from roids.sampling.settings import (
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
from roids.sampling.storage import Plan

# As in the SDK, so that a local and a remote session count the same generations as served.
_MOST_GENERATIONS_AHEAD = 100
_MOST_INDICES_AHEAD = 2_000_000


@dataclass(frozen=True)
class SessionReply(Reply):
    """What `POST /sessions/{id}/downsample` answers, as objects."""

    next_refresh: NextRefresh | None


class _Call(Settings):
    generation: Generation
    count: Count = 1


class _Refresh:
    """Pickles of the first format name this class."""


class _ThisProcess:
    """The host of a local session: it keeps the latest method at hand, and refuses nothing."""

    def __init__(self) -> None:
        self._latest: dict[str, Method] = {}

    def recall(self, digest: str) -> Method | None:
        return self._latest.get(digest)

    def remember(self, digest: str, method: Method) -> None:
        self._latest = {digest: method}

    def admit(self, method: Method, count: int, lesson: Lesson | None = None) -> None:
        pass


class Session:
    """Picks each generation's cases. A session on a server gives the same subsets.

    Pickle it with your checkpoint. Use it from one thread at a time. None stands for a setting's
    default, and `roids.downsample` explains the settings that are not listed here.

    Args:
        n_cases: How many training cases there are.
        population_size: How many members the population has.
        first_generation: The number of your first generation.
        keep_refreshes: Keep only this many of the latest refreshes' errors, so that a pickle stays
            small. By default all are kept, and any generation can be asked for again.
        parent_rate: The share of the population that a refresh evaluates on all cases.
        refresh_interval: A refresh is due at each multiple of this many generations.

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
        parent_rate: float = 0.01,
        refresh_interval: int = 10,
        first_generation: int = 0,
        keep_refreshes: int | None = None,
        **unknown: Never,
    ) -> None:
        shape, settings = split_arguments(locals(), SessionSettings)
        plan = Plan.parse({**shape, "settings": settings})
        method_for(settings, plan.n_cases).check_subset_fits()
        self._open(MemoryStorage(plan), range(0))

    def _open(self, storage: MemoryStorage, drawn_ahead: range) -> None:
        self._storage = storage
        self._core = SessionCore(storage, _ThisProcess())
        self._drawn_ahead = drawn_ahead
        self.n_cases = storage.plan.n_cases
        self.population_size = storage.plan.population_size
        self.first_generation = storage.plan.first_generation
        self.keep_refreshes = storage.plan.keep_refreshes
        self.settings = storage.plan.settings

    @property
    def latest_generation(self) -> int | None:
        """The highest generation served, or None before the first."""
        return self._storage.latest_generation

    @property
    def next_refresh(self) -> NextRefresh | None:
        """When errors are next due, and from which parents. None for "rds"."""
        return self._due_at(self.latest_generation or 0)

    def cases(
        self, generation: int, errors_of: Callable[[list[int]], Any] | None = None
    ) -> list[int]:
        """The cases on which to evaluate this generation.

        Every generation up to the next refresh is drawn at once, and all of them count as served.

        Args:
            generation: Its number. The same number gives the same cases again.
            errors_of: Called with a list of members of the population when a refresh is due. It
                gives their errors on all cases, as a row for each member.
        """
        generation = _Call.parse({"generation": generation}).generation
        if generation not in self._drawn_ahead:
            due = self._due_at(generation)
            errors = None
            if errors_of is not None and due is not None and generation >= due.generation:
                errors = errors_of(due.parents)
            served = self._core.serve(generation, errors, self._count_ahead(generation))
            self._drawn_ahead = range(generation, max(served.subsets) + 1)
        return self._numbered(self._storage.served[generation])

    def downsample(self, generation: int, errors: Any = None, *, count: int = 1) -> SessionReply:
        """One call, with its whole reply: also the excluded cases and the warnings.

        Args:
            generation: The first generation to serve.
            errors: The errors of `next_refresh.parents` on all cases, if they are due.
            count: How many generations in a row. It stops short of the next refresh.
        """
        call = _Call.parse({"generation": generation, "count": count})
        served = self._core.serve(call.generation, errors, call.count)
        reply = reply_of(served.method, served.subsets)
        return SessionReply(**vars(reply), next_refresh=served.next_refresh)

    def rewind(self, generation: int) -> Self:
        """Forget this generation and all later ones, as after a restart from a checkpoint."""
        self._storage.rewind(_Call.parse({"generation": generation}).generation)
        self._drawn_ahead = range(0)
        return self

    def case_counts(self) -> CaseCounts:
        """How often each case was picked, and how often excluded."""
        return count_cases(self._storage.history(), self.n_cases)

    def __getstate__(self) -> dict[str, Any]:
        return {**pickling.state_of(self._storage), "_drawn_ahead": self._drawn_ahead}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open(pickling.storage_of(state), state["_drawn_ahead"])

    def _due_at(self, generation: int) -> NextRefresh | None:
        refresh = self._storage.standing(generation).refresh
        return self._storage.plan.schedule.next_refresh(refresh.generation if refresh else None)

    def _count_ahead(self, generation: int) -> int:
        interval = self.settings.refresh_interval
        most = max(1, _MOST_INDICES_AHEAD // self.settings.subset_size(self.n_cases))
        return min(interval - generation % interval, _MOST_GENERATIONS_AHEAD, most)

    def _numbered(self, cases: NDArray[Any]) -> list[int]:
        numbers: list[int] = (cases + self.settings.index_base).tolist()
        return numbers
