"""A session's log, and the interface of whatever keeps it: memory or a database.

Each refresh, tell and measurement adds an *update* to the log, and each subset is stored when it is
drawn. A refresh serves from its generation `since` on, which is past those that were offered. A
sampler that learns draws every new subset from all that it knows.

A call reads a `View`, computes, and then writes. Writing fails if another call wrote in between,
and the call starts over.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.records.plan import Plan
from roids.sampling.samplers.method import Draw, State


class OvertakenError(Exception):
    """Another call has changed the session since this one read it."""


class Receipt(NamedTuple):
    """What a call came to, in plain values. Stored ones lack the fields that were added later."""

    # Checksums, by which a repeated call is known. A measurement has its tell's too.
    told: str = ""
    measured: str | None = None
    # The session's totals after the call.
    evaluations: int = 0
    n_measured: int = 0
    saved: int = 0
    n_wrong: int = 0
    n_hard: int = 0
    extra_cost: float = 0  # Over that of one for each evaluation.
    listing: int | None = None  # The update that lists the excluded cases, if it is not the base.
    level: Sequence[float] | None = None  # As in `fitness`.
    # Of a tell alone.
    line: Sequence[float] | None = None  # Of a generation's first, as in `fitness`.
    n_members: int = 0
    size: int | None = None
    estimate: float | None = None
    reliability: float | None = None
    has_request: bool = False


TOTALS = ("evaluations", "n_measured", "saved", "extra_cost")


class Update(NamedTuple):
    """The sampler after it is made of the states of the updates from number `base` to its own."""

    number: int
    generation: int  # The one whose members it is about.
    since: int  # No less than that, nor than an earlier update's.
    digest: str  # Equal samplers have equal digests.
    base: int
    refreshed_at: int | None = None  # The `since` of the latest refresh.
    told_up_to: int | None = None  # The highest generation told.
    receipt: Receipt = Receipt()
    is_kept: bool = True  # False once `keep_refreshes` has dropped its state.

    @property
    def listing(self) -> int:
        return self.base if self.receipt.listing is None else self.receipt.listing


class NewUpdate(NamedTuple):
    update: Update
    state: State  # A refresh's has only `errors`, as they were sent.
    excluded: Indices  # Stored only if the update is its own listing.


class View(NamedTuple):
    """A session as seen from one generation."""

    plan: Plan
    latest_generation: int | None  # Of those served.
    update: Update | None  # The last that serves it.
    following_refresh: int | None
    revision: int = 0

    @property
    def refreshed_at(self) -> int | None:
        return self.update.refreshed_at if self.update else None


class Stored(NamedTuple):
    """A generation's subset."""

    draw: Draw
    listing: int | None
    is_offer: bool = False  # It came with the reply to a tell, and does not count as served yet.


Subsets = Mapping[int, Stored]


class Rewound(NamedTuple):
    """What a session has after it has forgotten something."""

    generation: int  # The subsets from this one on are gone.
    last: Update | None  # The log is as it was up to this update.
    tail: list[Update]  # These follow it. They keep their numbers and their states.
    plan: Plan


class History(NamedTuple):
    """Each served subset with its listing, and what each listing excluded."""

    subsets: Iterable[tuple[int | None, NDArray[Any]]]
    exclusions: Iterable[tuple[int, NDArray[Any]]]


class Storage(Protocol):
    """One session's records. A method raises OvertakenError if what it is given is out of date."""

    def view(self, generation: int) -> View: ...

    def subsets(self, generations: range) -> Subsets:
        """Those of them that are stored."""

    def first_unserved(self, generation: int) -> int:
        """That generation or a later one."""

    def excluded(self, listing: int) -> Indices: ...

    def updates(self, since: int = 0, generation: int | None = None) -> list[Update]:
        """In order, those whose `since` is no less: all, or those about one generation."""

    def states(self, update: Update, first: int, last: int) -> list[State]:
        """Those of the updates with these numbers and between, which led to `update`."""

    def record(self, view: View, subsets: Subsets, new: NewUpdate | None = None) -> None:
        """Add them, in place of any offers. States before `plan.n_bases_kept` bases are dropped."""

    def rewind(self, view: View, rewound: Rewound) -> None: ...
