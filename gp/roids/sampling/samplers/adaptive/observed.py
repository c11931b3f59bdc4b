"""What the subsets alone show of each case, for as long as nothing is measured."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive.drawing import among
from roids.sampling.samplers.adaptive.judging import HARD, SIGMA_PER_MEDIAN, relative
from roids.sampling.samplers.adaptive.losses import Floats

MOST_NOTES = 4096

_RECENT = 64  # The scale of a miss is taken from this many of the latest first looks and sweeps.
_WRONG_SIGMAS = 4.0
_MOST_HARDNESS = 3.0
_FLOOR = 0.5
_PASS_FAIL_FLOOR = 0.1


class Observed(NamedTuple):
    """The cases seen lately, oldest first, with the good members' miss on each at the time."""

    cases: Indices = np.empty(0, np.int64)
    levels: Floats = np.empty(0)  # In σ; or the share who failed, or the score lost.
    strikes: NDArray[np.int8] = np.empty(0, np.int8)  # Looks in a row at which it was far off.
    recent: Floats = np.empty(0)
    is_pass_fail: bool = True  # Until a value shows otherwise.

    def seen(
        self, cases: Indices, misses: Floats, is_swept: NDArray[np.bool_], is_pass_fail: bool
    ) -> Self:
        """`is_swept` marks the cases that had their turn, and were not picked for being hard."""
        if self.is_pass_fail and not is_pass_fail and len(self.cases):
            return type(self)().seen(cases, misses, is_swept, is_pass_fail)
        recent, strikes = (
            np.concatenate([self.recent, misses[is_swept]])[-_RECENT:],
            np.zeros(len(cases), np.int8),
        )
        if not is_pass_fail:
            usual = np.sort(recent)[len(recent) // 2] if len(recent) else 0.0
            misses = np.minimum(misses / max(SIGMA_PER_MEDIAN * usual, 1e-150), 1e6)
            if (is_far := misses > _WRONG_SIGMAS).any():
                strikes[is_far] = 1 + among(cases[is_far], self.cases[self.strikes > 0])
        is_other = ~among(self.cases, cases)
        return self._replace(
            cases=np.concatenate([self.cases[is_other], cases])[-MOST_NOTES:],
            levels=np.concatenate([self.levels[is_other], misses])[-MOST_NOTES:],
            strikes=np.concatenate([self.strikes[is_other], strikes])[-MOST_NOTES:],
            recent=recent,
            is_pass_fail=is_pass_fail,
        )

    def pardoned(self, cases: Indices) -> Self:
        """These get one more look, and are wrong again if they are still far off."""
        strikes = np.where(among(self.cases, cases), np.minimum(self.strikes, 1), self.strikes)
        return self._replace(strikes=strikes)

    def wrong(self) -> Indices:
        """Those that were far off twice in a row."""
        return np.sort(self.cases[self.strikes > 1])

    @property
    def hardness(self) -> Floats:
        levels = relative(self.levels * (self.strikes == 0))
        return np.where(levels > 1, HARD + levels, 0.0) if self.is_pass_fail else levels

    def weights(self) -> Floats:
        if self.is_pass_fail:
            return relative(self.levels) + _PASS_FAIL_FLOOR
        weights = np.square(np.minimum(self.hardness, _MOST_HARDNESS) + _FLOOR)
        return np.where(self.strikes == 0, weights, 0.0)
