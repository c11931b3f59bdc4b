"""`roids.Sampler`: the protocol that every sampling method follows."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from roids.errors import InvalidInputError
from roids.sampling.order import Indices
from roids.sampling.settings import SamplingSettings
from roids.sampling.values.case_errors import SamplingWarning
from roids.streams import stream_for

Floats = NDArray[np.float64]
# What a session stores of a sampler, or of what it was told. On a server, all values are arrays.
State = Mapping[str, Any]

# The unit of work is one term of a distance. Giving a case its place in a random order costs more.
ORDERING_WORK = 100
_SET_BY_THE_SESSION = ("settings", "n_cases", "strata")


class Measurement(NamedTuple):
    """Members to evaluate, and the cases to evaluate each of them on."""

    members: Indices
    cases: Indices


@dataclass(frozen=True, kw_only=True)
class Sampler(ABC):
    """A sampling method, with all that it has learnt. Give one to `Session` as its `method`.

    A subclass is a frozen dataclass. Its fields are its own settings and what it learns, and it
    must define `ask`. It never changes: `tell` and `measured` return a new sampler, made with
    `dataclasses.replace`. So a session can rewind it, pickle it, and repeat a call safely. Cases
    and members count from 0, whatever the session's `index_base` is.

    Attributes:
        settings: The session's settings, such as `seed`, `transform` and `direction`.
        n_cases: How many cases there are. It rises when the session grows.
        strata: Each case's stratum, numbered from 0, if the session has strata.
        excluded: The cases that it takes for wrong. Replies and findings list them.
        warnings: What the caller should know. Replies list them.
    """

    # Whether it starts anew from a few parents' errors on all cases, at each `refresh_interval`.
    refreshes: ClassVar[bool] = False

    settings: SamplingSettings = field(default_factory=SamplingSettings)
    n_cases: int = 0
    strata: Indices | None = None
    excluded: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    warnings: tuple[SamplingWarning, ...] = ()

    @abstractmethod
    def ask(self, generation: int) -> Indices:
        """`size` different cases for this generation. The same call must give the same cases."""

    def tell(self, generation: int, cases: Indices, errors: Floats) -> Self:
        """The sampler that also knows how some members did on a generation's cases.

        A generation may come late, or in several parts.

        Args:
            generation: Its number.
            cases: Its subset.
            errors: (members, cases) as the caller told them, before any `transform`, with NaN for
                a failure or a cell that was not evaluated. Flat, if the caller told only fitness.
        """
        return self

    @property
    def request(self) -> Measurement | None:
        """What it would like measured after the latest `tell`, whose rows are the members."""
        return None

    def measured(self, cases: Indices, errors: Floats) -> Self:
        """The sampler that also knows the (members, cases) errors that it asked for."""
        return self

    @property
    def size(self) -> int:
        """How many cases `ask` must give."""
        return self.settings.subset_size(self.n_cases)

    @property
    def hard(self) -> Indices:
        """The cases that it takes for hard, hardest first. Findings list them."""
        return self.excluded[:0]

    def random(self, generation: int) -> np.random.Generator:
        """A generator that depends on the session's seed and the generation alone."""
        return np.random.default_rng(stream_for("sampler", self.settings.seed, generation))

    # Internal from here on: the rest serves sessions and servers.

    @property
    def learns(self) -> bool:
        return type(self).tell is not Sampler.tell

    def snapshot(self) -> State:
        """From which `restored` makes this sampler again."""
        names = (each.name for each in fields(self) if each.name not in _SET_BY_THE_SESSION)
        return {name: getattr(self, name) for name in names}

    def summary(self, generation: int, cases: Indices, errors: Floats) -> State:
        """From which `restored` makes of this sampler what `tell` does. It may be far smaller."""
        return self.tell(generation, cases, errors).snapshot()

    def restored(self, state: State) -> Self:
        return replace(self, **state)

    def with_size(self, size: int) -> Self:
        return replace(self, settings=self.settings.model_copy(update={"size": size, "rate": None}))

    @property
    def always(self) -> Indices:
        """The cases that every subset holds, each once."""
        cases = list(dict.fromkeys(self.settings.always or ()))
        return np.array(cases, np.int64) - self.settings.index_base

    @property
    def strata_to_cover(self) -> Indices:
        """The strata that need a place in a subset, since none of the `always` cases is theirs."""
        if self.strata is None:
            return np.empty(0, np.int64)
        return np.delete(np.arange(self.strata.max() + 1), self.strata[self.always])

    @property
    def n_outliers(self) -> int:
        """The fewest cases that no subset may hold."""
        return 0

    @property
    def n_hard(self) -> int:
        return len(self.hard)

    @property
    def n_examined(self) -> int:
        return 0

    @property
    def nbytes(self) -> int:
        return self.excluded.nbytes

    def work(self, n_measured: int = 0) -> int:
        """About what one subset costs, now or once so many values have been measured."""
        return ORDERING_WORK * self.n_cases

    def check_subset_fits(self) -> None:
        """Raises InvalidInputError if a subset can't hold all that it must, or can't be filled."""
        base, always = self.settings.index_base, self.always
        if len(strays := always[(always < 0) | (always >= self.n_cases)]):
            raise InvalidInputError(
                "invalid_request",
                f"always has case {strays[0] + base}, but the cases run from {base} to "
                f"{self.n_cases - 1 + base}.",
            )
        field = "size" if self.settings.size else "rate"
        n_kept, n_strata = self.n_cases - self.n_outliers, len(self.strata_to_cover)
        if self.size > n_kept:
            raise InvalidInputError(
                "subset_too_large",
                f"{field} asks for {self.size} cases, but only {n_kept} of {self.n_cases} are "
                f"kept. Lower {field}{' or outlier_rate' if self.n_outliers else ''}.",
            )
        if self.size < len(always) + n_strata:
            raise InvalidInputError(
                "subset_too_small",
                f"{field} asks for {self.size} cases, but a subset must hold {len(always)} for "
                f"always and {n_strata} for strata. Raise {field}.",
            )

    def checked(self, subset: Any) -> Indices:
        """Raises InvalidInputError unless what `ask` gave is a subset."""
        cases, fault = np.asarray(subset), None
        if cases.shape != (self.size,) or cases.dtype.kind not in "iu":
            fault = f"{self.size} integers, but gave {cases.size} of type {cases.dtype}"
        elif len(np.unique(cases[(cases >= 0) & (cases < self.n_cases)])) < len(cases):
            fault = f"different cases from 0 to {self.n_cases - 1}"
        elif not np.isin(self.always, cases).all() or (
            self.strata is not None and not np.isin(self.strata_to_cover, self.strata[cases]).all()
        ):
            fault = "the cases of `always`, and one of each stratum"
        if fault:
            raise InvalidInputError(
                "invalid_subset", f"{type(self).__name__}.ask must give {fault}."
            )
        return cases.astype(np.int64)
