"""What is known of each case that subsets are drawn from, and which of them are wrong."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from roids.sampling.fitness import Results
from roids.sampling.order import Floats, Indices, Mask
from roids.sampling.samplers.adaptive.neighbours import MOST_COORDINATES, halves, nearest, split

_GROSS = 15.0  # Times the typical loss. Without neighbours, no smaller loss is wrong.
_NOISY = 4.0  # Standard deviations from the neighbours. At half of it, a case's lean is halved.
_GROWTH = 2.0  # Excluded cases whose loss grows by this factor were right.
_EASY = 0.5  # Times the mean learnable error. It is added, so that easy cases are not unlearnt.

Singles = NDArray[np.float32]


def look_at(results: Results) -> tuple[Any, float, float]:
    """Each case's hardness and spread, where 1 is usual, and the losses of the hardness 0 and 1."""
    least = results.levels.min(initial=0)  # Scores count from the best of them.
    rows = np.array([results.levels - least, results.spreads])
    usual = (rows * results.weights[: rows.shape[1]]).sum(axis=1, keepdims=True)
    return halves(rows / np.maximum(usual, 1e-30)), least, least + usual[0, 0]


class Panel(NamedTuple):
    cases: Indices  # In rising order.
    spread: Singles
    hardness: Singles
    loss: Singles  # In units of the run's first typical loss, or NaN until it is seen.
    excluded_at: Singles  # Its loss then. NaN while it is trusted, and 0 once it is cleared.
    # From measurements. Empty before the first.
    coordinates: NDArray[np.int8] = np.empty((0, 0), np.int8)
    learnable: Singles = np.empty(0, np.float32)
    lean: Singles = np.empty(0, np.float32)

    @classmethod
    def of(cls, cases: Indices, excluded: Indices) -> Self:
        ones, marks = np.ones(len(cases), "f4"), np.where(np.isin(cases, excluded), np.inf, np.nan)
        return cls(cases, ones, ones, np.full_like(ones, np.nan), marks.astype(np.float32))

    @property
    def is_out(self) -> Mask:
        return np.asarray(self.excluded_at > 0)

    @property
    def n_seen(self) -> int:
        return int(np.count_nonzero(self.loss == self.loss))

    def hardship(self) -> Floats:
        """0, unless a trusted case's error is over twice the mean."""
        sizes = (np.abs(self.learnable) if len(self.lean) else self.hardness) * ~self.is_out
        return np.asarray(sizes * (sizes > 2 * sizes.sum() / len(sizes)))

    def hard(self) -> Indices:
        sizes = self.hardship()
        return self.cases[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]

    def moved(self, cases: Indices, excluded: Indices) -> Self:
        """What is known of the cases that stay is kept, but not the measurements."""
        places, is_here = self._places(cases)
        known = {name: getattr(self, name)[places] for name in self._fields[1:5]}
        return self.of(cases, excluded)._with(is_here, **known)

    def cleared(self, cases: Indices) -> Self:
        return self._with(self._places(cases)[0], excluded_at=0)

    def seen(self, cases: Indices, look: Any, ends: Floats, typical: float) -> Self:
        """With one generation's `look`, as `look_at` gives it."""
        places, is_here = self._places(cases)
        hardness, spread = look[:, is_here].astype(np.float64)
        loss, before = ends[0] + hardness * (ends[1] - ends[0]), self.loss[places]
        if not (has_spread := spread.any()):  # One member shows none, but a change does.
            change = np.abs(loss - before)
            spread = np.nan_to_num(change * len(change) / (np.nansum(change) or 1), nan=1)
        blend = np.where(np.isnan(before), spread, (spread + self.spread[places]) / 2)
        if len(self.lean):  # Measurements judge better.
            return self._with(places, spread=blend, hardness=hardness)
        new = self._with(places, spread=blend, hardness=hardness, loss=loss)
        is_out, is_gross = self.excluded_at[places] > 0, np.minimum(loss, before) > _GROSS * typical
        if not (has_spread and (is_gross | is_out).any()):
            return new
        # A wrong target adds about the same to every member's error. A slow instance spreads the
        # members in proportion to its time, and a timeout spreads them not at all.
        relative = spread / np.maximum(hardness, 1e-9)
        is_narrow = (relative > 0) & (relative < np.median(relative) / 2)
        is_wrong = np.where(np.isnan(before), is_out, is_gross & (is_narrow | is_out))
        return new._judged(places, is_wrong)

    def measured(self, residuals: Any, ranks: Any, strata: Indices | None, judges: bool) -> Self:
        """With a good member's `residuals` on all these cases, and some new coordinates."""
        coordinates = np.concatenate([ranks, self.coordinates]) if len(self.lean) else ranks
        coordinates, loss = coordinates[:MOST_COORDINATES], np.square(residuals, dtype=np.float32)
        learnable, sigmas = split(residuals.astype(np.float32), nearest(coordinates, strata))
        # Large beside the run's first errors too, and twice: one wild evaluation shows nothing.
        is_large = np.fmin(loss, self.loss) > max(1, _NOISY**2 * np.median(loss))
        is_wrong = judges & (sigmas > _NOISY) & is_large
        sizes = np.abs(learnable) * ~is_wrong
        lean = (sizes / (sizes.mean() or 1) + _EASY) ** 2 / (1 + (2 * sigmas / _NOISY) ** 2)
        new = self._replace(loss=loss, coordinates=coordinates, learnable=learnable, lean=lean)
        return new._judged(slice(None), is_wrong)

    def _judged(self, places: Any, is_wrong: Mask) -> Self:
        """An outlier's error stays where it is. If most excluded cases' errors grow, the population
        had been serving them, and they are taken back for good."""
        then = self.excluded_at[places]
        now = np.where(is_wrong, np.where(then < np.inf, then, self.loss[places]), np.nan)
        new = self._with(places, excluded_at=np.where(then == 0, 0, now))
        has_grown = new.loss[new.is_out] > _GROWTH * new.excluded_at[new.is_out]
        were_right = has_grown.sum() > max(1, len(has_grown) / 2)
        return new._with(new.is_out, excluded_at=0) if were_right else new

    def _places(self, cases: Indices) -> tuple[Indices, Mask]:
        """Of those of `cases` that are here, and which those are."""
        places = self.cases.searchsorted(cases)
        is_here = self.cases.take(places, mode="clip") == cases
        return places[is_here], is_here

    def _with(self, places: Any, **values: Any) -> Self:
        arrays = {name: getattr(self, name).copy() for name in values}
        for name, array in arrays.items():
            array[places] = values[name]
        return self._replace(**arrays)
