"""`roids.Session`: a sampler in this process that follows a population through its generations."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Never, Self

import numpy as np
from pydantic import Field

from roids.sampling.driver import Driver
from roids.sampling.driver.asking import ErrorsRequiredError, Question
from roids.sampling.driver.telling import Report
from roids.sampling.order import Floats, Indices
from roids.sampling.racing import calls
from roids.sampling.racing.step import Race
from roids.sampling.records import pickling
from roids.sampling.records.findings import CaseCounts, Findings, count_cases
from roids.sampling.records.memory import MemoryStorage
from roids.sampling.records.plan import Plan, new_settings
from roids.sampling.records.replay import ThisProcess
from roids.sampling.samplers.base import Sampler
from roids.sampling.samplers.schedule import NextRefresh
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
    Selection,
    SessionSettings,
    Settings,
    Transform,
    ValueSettings,
    arguments_for,
)
from roids.sampling.stateless import Reply, reply_of
from roids.sampling.values.case_errors import SamplingWarning
from roids.sampling.values.costs import costs_of
from roids.sampling.values.strata import labels_of

# `cases` and `tell` show no reply, and these say that the session is not doing its job.
_LOUD_WARNINGS = ("no_usable_errors", "cases_alike", "wild_individual", "errors_overdue")


@dataclass(frozen=True)
class SessionReply(Reply):
    """What `POST /sessions/{id}/downsample` answers, as objects."""

    next_refresh: NextRefresh | None


class _Call(Settings):
    generation: Generation
    count: Count = 1
    size: Count | None = None


class _Part(Settings):
    part: int | Annotated[str, Field(max_length=256)] | None = None
    cases: list[int] | None = None


def _checked(generation: int) -> int:
    is_plain = type(generation) is int and 0 <= generation < INTEGER_LIMIT
    return generation if is_plain else _Call.parse({"generation": generation}).generation


class _Shape(Settings):
    n_cases: Count
    population_size: Count | None = None
    first_generation: Generation = 0
    keep_refreshes: Count | None = None


class _Refresh:
    """Pickles of the first format name this class."""


class Session:
    """Picks each generation's cases. A session on a server gives the same subsets.

    Pickle it with your checkpoint. Use it from one thread at a time. It also takes the settings
    of `roids.downsample`. "roids" and "ids" go by a few members' errors on all cases, and measuring
    those anew is called a refresh.

    Args:
        n_cases: How many training cases there are.
        population_size: The number of members, for the paper's loop. It makes "roids" the default.
        method: "adaptive" learns from what you `tell` it which cases tell members apart, how many
            it takes, and which are wrong. `roids.downsample` explains the other three. Or a
            `Sampler` of your own. The default is "adaptive", or "roids" if you give
            `population_size` or `outlier_rate`.
        first_generation: The number of your first generation.
        keep_refreshes: Keep only so many of the latest refreshes, or states that "adaptive" saved,
            so that a pickle stays small. By default all are kept, and any rewind is possible.
        parent_rate: The share of the population that a refresh evaluates on all cases.
        refresh_interval: A refresh is due at each multiple of this many generations.
        selection: "lexicase", or "tournament" for any selection that ranks members by one number.
            Only "adaptive" uses it.
        parents: How many members a refresh evaluates, in place of `parent_rate`.
        measure_rate: The largest share of all evaluations that "adaptive" may ask to have
            measured. At 0 it learns from the subsets alone.
        costs: What evaluating each case costs, or "values" if what you tell is itself the cost, as
            with run times. "adaptive" then prefers cheap cases, and `best` pays in that unit.

    Raises:
        InvalidInputError: A setting is unknown or out of bounds.
    """

    def __init__(
        self,
        *,
        n_cases: int,
        population_size: int | None = None,
        method: MethodName | Sampler | None = None,
        rate: float | None = None,
        size: int | None = None,
        outlier_rate: float | Literal["auto"] | None = None,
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
        aggregate: Aggregate | None = None,
        parents: int | None = None,
        measure_rate: float = DEFAULT_MEASURE_RATE,
        selection: Selection = "tournament",
        costs: Iterable[float] | Literal["values"] | None = None,
        **unknown: Never,
    ) -> None:
        given, own = locals(), method if isinstance(method, Sampler) else None
        settings = new_settings(arguments_for(SessionSettings, given) | unknown, population_size)
        shape = _Shape.parse(arguments_for(_Shape, given))
        labels = None if strata is None else labels_of(strata, shape.n_cases)
        prices = None if costs is None else costs_of(costs, shape.n_cases)
        plan = Plan(**vars(shape), settings=settings, strata=labels, own_sampler=own, costs=prices)
        self._open(MemoryStorage(plan.checked()), range(0), plan.first_generation)
        for warning in plan.warnings:
            warnings.warn(warning.detail, stacklevel=2)

    def _open(self, storage: MemoryStorage, drawn_ahead: range, next_generation: int) -> None:
        self._storage = storage
        self._driver = Driver(storage, ThisProcess())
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
        """For "roids" and "ids" with a `population_size`: when errors are next due, and whose."""
        return self._storage.plan.refresh_after(self._storage.view(INTEGER_LIMIT).refreshed_at)

    def cases(
        self,
        generation: int,
        errors_of: Callable[[list[int]], Any] | None = None,
        *,
        size: int | None = None,
    ) -> list[int]:
        """The cases on which to evaluate this generation.

        Args:
            generation: Its number. The same number gives the same cases again.
            errors_of: For the paper's loop, which has no `tell`. When "roids" or "ids" is due a
                refresh, it is called with a list of members, and gives their errors on all cases.
                All generations up to the next refresh are then drawn at once, and count as served.
            size: The number of cases in this one subset.
        """
        generation = _checked(generation)
        if size is not None or generation not in self._drawn_ahead:
            size = size if size is None else _Call.parse({"generation": 0, "size": size}).size
            has_errors = errors_of is not None
            question = Question(generation, size=size, ahead=has_errors, will_tell=not has_errors)
            try:
                answer = self._driver.ask(question)
            except ErrorsRequiredError as error:
                assert errors_of is not None
                errors = errors_of(error.next_refresh.parents)
                answer = self._driver.ask(replace(question, errors=errors))
            self._drawn_ahead = range(generation, max(answer.draws) + 1)
            self._warn(answer.warnings)
        self._reach(generation)
        cases = self._storage.stored[generation].draw.cases + self.settings.index_base
        return list(cases.tolist())

    def tell(
        self,
        generation: int,
        errors: Any,
        measure: Callable[[Indices, Indices], Any] | None = None,
        *,
        part: int | str | None = None,
        cases: Iterable[int] | None = None,
    ) -> Floats:
        """Tell the session how some members did on a generation's cases, and get their fitness.

        A generation may be told late, out of order, or in several parts. Telling the same values
        again changes nothing.

        Args:
            generation: Its number.
            errors: A row for each member with a value for each of the generation's cases, or one
                fitness for each member. With a `transform`, the rows are signed residuals, which
                show outliers best. A masked array's masked cells were not evaluated.
            measure: Called now and then with arrays of row numbers of `errors` and of cases. It
                gives their errors in the same way, a row for each member. "roids" and "ids" need
                it. "adaptive" calls it only for signed residuals, and can do without.
            part: Names this part of the generation, so that it counts even if another part had
                the same values.
            cases: The cases that you used. If they are not that generation's, nothing is told.

        Returns:
            For each member, an estimate of its mean over all cases after `transform`. Select by it:
            it can be compared across generations and parts. A member that failed gets infinity,
            or its negative if you maximize.

        Raises:
            ConflictError: `cases` are not that generation's.
        """
        generation = _checked(generation)
        if part is not None or cases is not None:
            used = None if cases is None else np.array([*cases]).tolist()
            call = _Part.parse({"part": part, "cases": used})
            part, cases = call.part, call.cases
        outcome = self._driver.tell(Report(generation, errors, cases, part))
        self._reach(generation)
        fitness = outcome.fitness
        assert fitness is not None
        if outcome.request is not None and measure is not None:
            members, wanted = (each + self.settings.index_base for each in outcome.request)
            outcome = self._driver.measured(Report(generation, measure(members, wanted)))
        self._warn(outcome.sampler.warnings)
        return fitness

    def best(
        self,
        measure: Callable[[Indices, Indices], Any],
        n_members: int | None = None,
        **settings: Any,
    ) -> Race:
        """`roids.best` with the session's settings and costs, on the cases not found wrong.

        Args:
            measure: Called with an array of members and an array of cases, as for `tell`.
            n_members: How many members race.
            **settings: As for `roids.best`, such as `budget` or `confidence`.
        """
        own = {name: getattr(self.settings, name) for name in (*ValueSettings.model_fields, "seed")}
        own |= {"costs": self._storage.plan.costs, "excluded": self.findings().wrong}
        return calls.best(measure, n_members, self.n_cases, **own | settings)

    def findings(self) -> Findings:
        """The cases that the session takes for wrong or hard, and the evaluations made."""
        return self._driver.findings()

    def grow(
        self,
        n_cases: int,
        strata: Iterable[Any] | None = None,
        costs: Iterable[float] | None = None,
    ) -> Self:
        """Add cases at the end, from the next generation on. "roids" and "ids" then refresh.

        Args:
            n_cases: The new total.
            strata: The new cases' labels, in a session with strata. By default they form their own.
            costs: Theirs, in a session with a list of costs. By default they cost the average.
        """
        n_cases = _Shape.parse({"n_cases": n_cases}).n_cases
        self._driver.grow(self._next_generation, n_cases, strata, costs)
        self._drawn_ahead = range(0)
        return self

    def downsample(
        self, generation: int, errors: Any = None, *, count: int = 1, size: int | None = None
    ) -> SessionReply:
        """Like `cases`, but with the weights, the excluded cases and the warnings.

        Args:
            generation: The first generation to serve.
            errors: The errors of `next_refresh.parents` on all cases, if they are due.
            count: How many generations in a row. It stops short of the next refresh.
            size: The number of cases in these subsets.
        """
        call = _Call.parse({"generation": generation, "count": count, "size": size})
        answer = self._driver.ask(Question(errors=errors, **vars(call)))
        self._reach(max(answer.draws))
        reply = reply_of(self.settings, answer.draws, answer.excluded, answer.warnings)
        return SessionReply(**vars(reply), next_refresh=answer.next_refresh)

    def rewind(self, generation: int) -> Self:
        """Forget `generation` and all later ones, as after a restart from a checkpoint."""
        generation = _checked(generation)
        self._driver.rewind(generation)
        self._next_generation = min(self._next_generation, generation)
        self._drawn_ahead = range(0)
        return self

    def case_counts(self) -> CaseCounts:
        """How often each case was picked, and how often excluded."""
        return count_cases(self._storage.history(), self.n_cases, self._storage.plan.costs)

    def __getstate__(self) -> dict[str, Any]:
        own = {"_drawn_ahead": self._drawn_ahead, "_next_generation": self._next_generation}
        return pickling.state_of(self._storage) | own

    def __setstate__(self, state: dict[str, Any]) -> None:
        storage = pickling.storage_of(state)
        following = max(storage.stored, default=-1) + 1
        self._open(storage, state["_drawn_ahead"], state.get("_next_generation", following))

    def _reach(self, generation: int) -> None:
        self._next_generation = max(self._next_generation, generation + 1)

    def _warn(self, notices: Iterable[SamplingWarning]) -> None:
        for warning in notices:
            if warning.code in _LOUD_WARNINGS and warning.code not in self._warned:
                self._warned.add(warning.code)
                warnings.warn(warning.detail, stacklevel=3)
