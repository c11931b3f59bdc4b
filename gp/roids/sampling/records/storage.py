"""A session's log, and the interface of whatever keeps it: memory or a database.

Each refresh, tell and measurement adds an *update* to the log. It serves from its generation
`since` on, which is past all that have been served or offered. So no update changes a subset.

A call reads a `View`, computes, and then writes. Writing fails if another call wrote in between,
and the call starts over.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.records.plan import Plan
from roids.sampling.samplers.base import Floats, Sampler, State
from roids.sampling.values.gaps import gaps_of

Subsets = Mapping[int, Indices]


class OvertakenError(Exception):
    """Another call has changed the session since this one read it."""


class Receipt(NamedTuple):
    """Checksums by which a repeated call is known, and the session's totals after the call."""

    told: str = ""  # For a measurement, that of the tell that asked for it.
    measured: str | None = None
    evaluations: int = 0
    n_measured: int = 0
    saved: int = 0
    n_wrong: int = 0
    n_hard: int = 0

    def after(self, sampler: Sampler, values: Floats, size: int | None = None) -> "Receipt":
        """The totals with these values: told of a subset of that `size`, or else measured."""
        n_members, count = len(values), values.size
        if math.isnan(values.min()):
            is_evaluated = ~gaps_of(values).reshape(n_members, -1)
            n_members, count = int(is_evaluated.any(axis=1).sum()), int(is_evaluated.sum())
        count *= size if size and values.ndim == 1 else 1
        # One member alone is a minibatch, which no system would have run on all cases.
        on_all_cases = n_members * sampler.n_cases if n_members > 1 else count
        return Receipt(
            evaluations=self.evaluations + count,
            n_measured=self.n_measured + (0 if size else count),
            saved=self.saved + (on_all_cases if size else 0) - count,
            n_wrong=len(sampler.excluded),
            n_hard=sampler.n_hard,
        )


class Update(NamedTuple):
    """The sampler after it is made of the states of the updates from number `base` to its own."""

    number: int
    generation: int  # The one whose members it is about.
    since: int
    digest: str  # Equal samplers have equal digests.
    base: int  # That update has the excluded cases too.
    refreshed_at: int | None = None  # The `since` of the latest refresh.
    told_up_to: int | None = None  # The highest generation told.
    receipt: Receipt = Receipt()
    is_kept: bool = True  # False once `keep_refreshes` has dropped its state.


class NewUpdate(NamedTuple):
    update: Update
    state: State  # A refresh's has only `errors`, as they were sent.
    excluded: Indices


class View(NamedTuple):
    """A session as seen from one generation."""

    plan: Plan
    latest_generation: int | None
    update: Update | None  # The last that serves it.
    following_refresh: int | None
    revision: int = 0

    @property
    def refreshed_at(self) -> int | None:
        return self.update.refreshed_at if self.update else None


class Served(NamedTuple):
    subsets: Subsets
    source: Update | None


class History(NamedTuple):
    """Each served subset with the `base` of its update, and what each base excluded."""

    subsets: Iterable[tuple[int | None, NDArray[Any]]]
    exclusions: Iterable[tuple[int, NDArray[Any]]]


class Storage(Protocol):
    """One session's records. A method raises OvertakenError if what it is given is out of date."""

    def view(self, generation: int) -> View: ...

    def subsets(self, generations: range) -> Subsets:
        """Those of them that have been served."""

    def updates(self, generation: int | None = None) -> list[Update]:
        """In order: those about that generation, or all."""

    def states(self, update: Update, first: int, last: int) -> list[State]:
        """Those of the updates with these numbers and between, which led to `update`."""

    def last_before(self, generation: int, refreshed_at: int) -> Update | None:
        """The update before the first about that generation, or with that refresh, or later."""

    def record(self, view: View, served: Served, new: NewUpdate | None = None) -> None:
        """Add them. States before the latest `plan.n_bases_kept` bases are dropped."""

    def rewind(self, view: View, generation: int, last: Update | None, plan: Plan) -> None:
        """Forget the subsets from that generation on and the updates after `last`."""
