"""`roids.Sampler`: what a sampling method of your own fills in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from roids.sampling.order import NO_CASES, Floats, Indices
from roids.sampling.settings import SamplingSettings
from roids.sampling.values.case_errors import SamplingWarning
from roids.streams import stream_for


class Measurement(NamedTuple):
    """The `members` to evaluate, and the `cases` to evaluate each of them on."""

    members: Indices
    cases: Indices


@dataclass(frozen=True, kw_only=True)
class Sampler(ABC):
    """A sampling method, with all that it has learnt. Give one to `Session` as its `method`.

    A subclass must define `ask`. Its attributes are its own settings and what it learns. The
    session calls `tell` and `measured` on a copy, so that it can rewind and repeat a call: they may
    change that copy or return a new sampler. The session also adds any `always` cases and strata
    that a subset lacks. Cases and members count from 0, whatever the session's `index_base` is.

    Attributes:
        settings: The session's settings, such as `seed`, `transform` and `direction`.
        n_cases: How many cases there are. It rises when the session grows.
        strata: Each case's stratum, numbered from 0, if the session has strata.
        excluded: The cases that it takes for wrong. Replies and findings list them.
        warnings: What the caller should know. Replies list them.
    """

    settings: SamplingSettings = field(default_factory=SamplingSettings)
    n_cases: int = 0
    strata: Indices | None = None
    excluded: Indices = field(default_factory=lambda: NO_CASES)
    warnings: tuple[SamplingWarning, ...] = ()

    @abstractmethod
    def ask(self, generation: int) -> Indices:
        """`size` different cases for `generation`. The same call must give the same cases."""

    def tell(self, generation: int, cases: Indices, errors: Floats) -> Self:
        """Learn how some members did on a generation's cases, and give the updated sampler.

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
        """Learn the requested members' `errors` on `cases`, and give the updated sampler."""
        return self

    @property
    def size(self) -> int:
        """How many cases `ask` must give."""
        return self.settings.subset_size(self.n_cases)

    @property
    def hard(self) -> Indices:
        """The cases that it takes for hard, hardest first. Findings list them."""
        return NO_CASES

    def random(self, generation: int) -> np.random.Generator:
        """A generator that depends on the session's seed and `generation` alone."""
        return np.random.default_rng(stream_for("sampler", self.settings.seed, generation))
