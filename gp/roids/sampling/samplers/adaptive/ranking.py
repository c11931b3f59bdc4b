"""The little that is kept of a generation's values."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive.drawing import among
from roids.sampling.samplers.adaptive.losses import Floats, Losses
from roids.sampling.samplers.adaptive.pacing import MOST_CANDIDATES
from roids.sampling.samplers.adaptive.spreads import look_at
from roids.sampling.settings import SamplingSettings
from roids.sampling.values.gaps import gaps_of
from roids.streams import output

_GOOD_SHARE = 0.15
_MOST_WITNESSES = 15
_LEAST_FOR_SPREADS, _MOST_FOR_SPREADS = 8, 40
_ROUNDING = 1e-12


class Results:
    """`told` is (members, cases), or has one fitness for each member."""

    def __init__(
        self, told: Floats, cases: Indices, settings: SamplingSettings, top_score: float
    ) -> None:
        self._told, self._cases, self._settings = told, cases, settings
        self._misses = misses = Losses.of(told, settings, top_score) if told.ndim == 2 else None
        self.top_score = misses.top_score if misses else top_score
        if misses is None:
            self.n_members = int(np.count_nonzero(~gaps_of(told)))
            n_evaluated = self.n_members * len(cases)
        elif (n_evaluated := misses.n_evaluated) == told.size:
            self.n_members = len(told)
        else:
            self.n_members = int(np.count_nonzero(~gaps_of(told).all(axis=1)))
        self.is_usable = (misses is not None and misses.is_whole) or len(self._ranked) > 0
        self.counts = (self.n_members, n_evaluated, self.is_usable)

    def negligible(self) -> float:
        """A miss that could only be rounding, if these members are the run's first."""
        sizes = np.abs(self._told if self._misses is None else self._misses.values)
        sizes = sizes[np.isfinite(sizes)]
        usual = float(np.partition(sizes, len(sizes) // 2)[len(sizes) // 2]) if len(sizes) else 0.0
        is_square = self._misses is None and self._settings.transform == "squared"
        return _ROUNDING * (math.sqrt(usual) if is_square else usual)

    def candidates(self, stream: np.uint64) -> Indices:
        """The best member, then good ones at random. Likely copies, with equal losses, go last."""
        ranked, losses = self._ranked, self._losses[self._ranked]
        n_good = max(MOST_CANDIDATES, int(_GOOD_SHARE * len(ranked)))
        is_new = losses[1:] != losses[:-1]
        picks = [ranked[:1]]
        for others in (ranked[1:][is_new][:n_good], ranked[1:][~is_new][:n_good]):
            if count := min(len(others), MOST_CANDIDATES - sum(map(len, picks))):
                picks.append(others[np.argsort(output(stream, others))[:count]])
        return np.concatenate(picks)

    def looks(
        self, swept: Indices, was_pass_fail: bool, negligible: float
    ) -> dict[str, NDArray[Any]]:
        """How far the good members miss each case that any member was evaluated on."""
        if (misses := self._misses) is None:
            return {}
        n_good = max(_MOST_WITNESSES, int(_GOOD_SHARE * len(self._ranked)))
        good, cases = self._ranked[: n_good : n_good // _MOST_WITNESSES], self._cases
        sizes = np.abs(misses.completed(good))
        if not misses.is_whole:
            is_seen = ~np.isnan(misses.values[good]).all(axis=0)
            sizes, cases = sizes[:, is_seen], cases[is_seen]
        are_scores = misses.top_score > -np.inf
        is_pass_fail = was_pass_fail and (are_scores or misses.is_pass_fail(sizes.ravel()))
        if is_pass_fail:
            levels = (sizes if are_scores else sizes > 0).mean(axis=0)
        else:
            levels = np.sort(sizes, axis=0)[len(good) // 2]
            levels = np.where(levels < negligible, 0.0, levels)
            levels = levels if misses.is_signed else np.sqrt(levels)
        return {
            "cases": cases,
            "misses": levels,
            "is_swept": among(cases, swept),
            "is_graded": np.array(is_pass_fail),
        }

    def spreads(self) -> dict[str, NDArray[Any]]:
        """Of the better members, since a wild one spreads every case."""
        if (losses := self._misses) is None:
            return {}
        n_good = max(_LEAST_FOR_SPREADS, len(self._ranked) * 3 // 4)
        good = self._ranked[: n_good : -(-n_good // _MOST_FOR_SPREADS)]
        is_seen = ~np.isnan(losses.values[good]).all(axis=0)
        if not is_seen.any():
            return {}
        values = losses.completed(good)[:, is_seen]
        # Scores from 0 up are bounded, and so are passes and failures: none is far off.
        is_bounded = losses.is_pass_fail(values[0]) or (
            self._settings.direction == "maximize" and not (self._told < 0).any()
        )
        return {
            "looked_at": self._cases[is_seen],
            "look": look_at(values),
            "may_be_errors": np.array(not is_bounded),
        }

    @cached_property
    def _ranked(self) -> Indices:
        """The members that have not failed, best first."""
        losses = self._losses
        return np.argsort(losses, kind="stable")[: np.count_nonzero(losses < np.inf)]

    @cached_property
    def _losses(self) -> Floats:
        if self._misses is not None:
            return self._misses.losses()
        sign = -1 if self._settings.direction == "maximize" else 1
        threshold = self._settings.failure_threshold
        losses, limit = sign * self._told, np.inf if threshold is None else sign * threshold
        return np.where(np.isfinite(losses) & (losses < limit), losses, np.inf)
