"""The cases that are measured: all of them, or on a large set one part after another."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive.judging import judge_passes, judge_residuals
from roids.sampling.samplers.adaptive.losses import Floats, Losses, as_distances
from roids.sampling.samplers.adaptive.neighbours import (
    MOST_COORDINATES,
    coordinates_of,
    kin,
    nearest,
)

# The search for neighbours is most of the method's time, and they change slowly once there are
# enough coordinates.
_EARLY_SEARCHES, _MEASUREMENTS_ON_NEIGHBOURS = (1, 3), 8
_SHARED = 0.4  # Of the best member's residual: what all members miss a wrong case by, at least.


class Pool(NamedTuple):
    """Arrays with an entry for each of `cases`. A new pool has those alone."""

    cases: Indices
    coordinates: NDArray[np.int8] = np.empty((0, 0), np.int8)  # Or who failed, for pass/fail cases.
    neighbours: NDArray[np.int16] = np.empty((0, 0), np.int16)
    residuals: Floats = np.empty(0)  # The best member's.
    hardness: Floats = np.empty(0)
    is_wrong: NDArray[np.bool_] = np.empty(0, np.bool_)
    is_drawn: NDArray[np.bool_] = np.empty(0, np.bool_)
    trust: NDArray[np.int8] = np.empty(0, np.int8)
    lineup: Indices = np.empty(
        0, np.int64
    )  # The cases, in the order that a subset is spread along.
    chances: Floats = np.empty(0)  # Their weights, in that order.
    measurements: int = 0
    is_pass_fail: bool = False
    scale: float = 0.0  # The typical miss at the session's first measurement.

    def measured(
        self, misses: Losses, members: Indices, strata: Indices | None, negligible: float
    ) -> Self:
        """With these members' misses, the likely best first. `strata` is for the pool's cases."""
        values = misses.completed(members)
        drawn = values[:, self.is_drawn] if self.measurements else values
        best = int(np.abs(drawn).mean(axis=1).argmin())
        is_pass_fail = misses.is_pass_fail(
            values[best], self.scale > 0 and misses.top_score == -np.inf
        )
        known = self if is_pass_fail == self.is_pass_fail else self._replace(measurements=0)
        values = np.where(np.abs(values) < negligible, 0.0, values)
        neighbours, scale = known.neighbours, self.scale
        if is_pass_fail:
            failures = (values != 0).astype(np.int8)
            coordinates = known._joined(failures)
            verdict = judge_passes(coordinates, failures[best] > 0)
        else:
            if not misses.is_signed:
                values = as_distances(values, values[best])
            former = [known.residuals] if known.measurements else []
            differences = np.array([*values, *former]) - values[best]
            new = coordinates_of(differences if misses.is_signed else np.abs(differences))
            coordinates = known._joined(new)
            count = known.measurements
            if count in _EARLY_SEARCHES or count % _MEASUREMENTS_ON_NEIGHBOURS == 0:
                neighbours = nearest(coordinates, strata)
            scale = scale or float(np.median(np.abs(values[best])))
            is_kin = None if misses.is_signed else kin(coordinates, neighbours, differences)
            trust = known.trust if count else np.zeros(len(self.cases), np.int8)
            verdict = judge_residuals(values[best], neighbours, strata, scale, is_kin, trust)
            if misses.settings.selection:  # A wild evaluation is of one member, and at one time.
                least = np.abs([*values, *(former if misses.is_signed else ())]).min(axis=0)
                is_wrong = verdict.is_wrong & (least > _SHARED * np.abs(values[best]))
                verdict = verdict._replace(is_wrong=is_wrong)
        return self._replace(
            coordinates=coordinates,
            neighbours=neighbours,
            residuals=values[best].copy(),
            hardness=verdict.hardness,
            is_wrong=verdict.is_wrong,
            is_drawn=verdict.weights > 0,
            trust=verdict.trust,
            lineup=self.cases[verdict.order],
            chances=verdict.weights[verdict.order],
            measurements=known.measurements + 1,
            is_pass_fail=is_pass_fail,
            scale=scale,
        )

    def _joined(self, new: NDArray[np.int8]) -> NDArray[np.int8]:
        rows = np.concatenate([new, self.coordinates]) if self.measurements else new
        return rows[:MOST_COORDINATES]
