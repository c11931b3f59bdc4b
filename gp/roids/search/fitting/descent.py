"""The fitter: maximum likelihood without starting values, past outliers.

Constants that the formula is linear in are solved for each guess at the others: on all rows, and
without one or another part of them, so that some start is free of any cluster of wrong rows. The
best go on by Levenberg–Marquardt, together, each under one noise and by squares or Cauchy's loss.
SciPy's solvers would take them one at a time, and their import alone is longer than a whole fit.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.data.table import Indices
from roids.expression.formula import Curve
from roids.search.fitting.noise import HUGE, SOUND_SHARE, Mask, Noise

FULL_PRECISION = 1e-10  # As a gain in nats.
_DAMPINGS = np.array([1e-24, 1e-8, 1e-5, 1e-3, 0.03, 1.0, 30.0])[:, None]  # Each step tries all.
_CAUCHY_WIDTH = 2.0  # In σ.
_USUAL_CAUCHY_LOSS = 0.25  # That of normal residuals.
_ENDLESS = 1e9  # A width of this many σ bends nothing.
_PATIENCE = 15  # In steps.
_LONGEST_STEP = 3.0  # Of a positive constant's logarithm.
_N_BLOCKS = 5
_WARY_SHARE = 0.6  # Of the suspects' cut, since a robust fit still leans towards its outliers.


class Limits(NamedTuple):
    low: Floats
    high: Floats

    @classmethod
    def of(cls, bounds: Sequence[Sequence[float | None]]) -> "Limits":
        ends = np.array(bounds, np.float64).reshape(-1, 2)
        return cls(*np.where(np.isnan(ends), [-np.inf, np.inf], ends).T)


class Trials(NamedTuple):
    """Sets of constants, each with its noise, by its position, and its kind of loss."""

    constants: Floats
    noises: Indices
    is_robust: Mask
    losses: Floats  # The logarithm of the residuals' σ. They compare within a kind.

    def joined(self, *others: "Trials") -> "Trials":
        return Trials._make(map(np.concatenate, zip(self, *others, strict=True)))

    def best(self, count: int) -> "Trials":
        """So many of each kind."""
        kinds = 2 * self.noises + self.is_robust
        order = np.lexsort((self.losses, kinds))
        ranks = np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])
        kept = order[(ranks < count) & (self.losses[order] < np.inf)]
        return Trials._make(array[kept] for array in self)


class Descent:
    def __init__(
        self,
        curve: Curve,
        noises: list[Noise],
        limits: Limits | None = None,
        is_quick: bool = False,
    ) -> None:
        """A quick one steps in positive constants' logarithms, and solves for none in between."""
        n_rows, n_constants = len(noises[0].y), len(curve.formula.constants)
        self.curve, self._noises, self._is_quick = curve, noises, is_quick
        self.limits = limits or Limits.of([(None, None)] * n_constants)
        bounded = np.flatnonzero(np.isfinite(self.limits).any(axis=0)).tolist()
        self.linear = curve.formula.linear_constants(() if is_quick else bounded)
        self._least = np.array([each.least_sigma for each in noises])
        # The constants could be bent to hit the rows under a lower quantile.
        self._typical = min(int(SOUND_SHARE * (n_rows - n_constants) + n_constants), n_rows - 1)

    def started(self, guesses: Floats, count: int, along: Floats) -> Trials:
        """The best few of each kind. Wrong rows may be neighbours `along` that column."""
        guesses = guesses.clip(*self.limits)
        guesses[:, self.linear] = 0
        rest, slopes = self.curve.with_slopes(guesses)
        # For each noise: every guess on all rows, and then each without a block of them. One in
        # so many leaves no block out, and doubts the targets that are far from all others.
        n_guesses, turn = len(guesses), _N_BLOCKS + 1
        robust = np.arange(n_guesses * (1 if n_guesses > turn else turn))
        blocks = robust[:, None] % turn
        places = np.argsort(np.argsort(along)) / len(along) - blocks * SOUND_SHARE / (_N_BLOCKS - 1)
        is_in, trusts = (places < 0) | (places >= 1 - SOUND_SHARE), []
        for at, noise in enumerate(self._noises):
            wary = self._trust(noise.residuals(noise.middle), np.array(at))
            trusts += [np.ones(rest.shape), np.where(blocks < _N_BLOCKS, is_in, wary)]
        own = np.tile(np.append(np.arange(n_guesses), robust % n_guesses), len(self._noises))
        noises, places = np.divmod(np.arange(len(own)), n_guesses + len(robust))
        trials = Trials(guesses[own], noises, places >= n_guesses, np.zeros(len(own)))
        starts = np.array([each.start for each in self._noises])
        weights = np.array([each.precisions(each.start) for each in self._noises])

        def solved(rows: Indices, trust: Floats) -> Floats:
            basis, at = slopes[own[rows]][:, self.linear], noises[rows]
            roots = weights[at] * trust
            found = _solved(basis * roots[:, None], (starts[at] - rest[own[rows]]) * roots)
            trials.constants[rows[:, None], self.linear] = found
            return self._each(Noise.residuals, rest[own[rows]] + (found[:, None] @ basis)[:, 0], at)

        residuals = solved(np.arange(len(own)), np.concatenate(trusts))
        if self.linear:
            again = np.flatnonzero(trials.is_robust)
            residuals[again] = solved(again, self._trust(residuals[again], noises[again]))
        losses = self._losses(residuals, noises, trials.is_robust)
        losses[(trials.constants != trials.constants.clip(*self.limits)).any(axis=1)] = np.inf
        return trials._replace(losses=losses).best(count)

    def descended(
        self,
        trials: Trials,
        n_steps: int,
        least_gain: float,
        kept: Mask | None = None,
        goals: Floats | None = None,
    ) -> Trials:
        """Each goes on until a step gains fewer nats than that. Only the `kept` rows count.

        `goals` has for each noise the loss that is of any use. A trial that gains too slowly to
        reach it is given up.
        """
        constants, losses = trials.constants.copy(), trials.losses.copy()
        counts = np.ones(len(self._noises[0].y)) if kept is None else kept.astype(float)
        active = np.arange(len(losses) * bool(constants.size))
        for _ in range(n_steps):
            if not len(active):
                break
            kinds = trials.noises[active], trials.is_robust[active]
            constants[active], residuals, gains = self._step(constants[active], *kinds, counts)
            losses[active] = self._losses(residuals, *kinds)
            if goals is not None:
                is_hopeless = (losses[active] - goals[kinds[0]]) * len(counts) > _PATIENCE * gains
                losses[active[is_hopeless]], gains[is_hopeless] = np.inf, 0
            active = active[gains > least_gain]
        return trials._replace(constants=constants, losses=losses)

    def converged(
        self, constants: Floats, kept: Mask, least_gain: float, n_steps: int = 300, noise: int = 0
    ) -> Floats:
        """By least squares on the `kept` rows."""
        trial = Trials(constants[None], np.array([noise]), np.zeros(1, np.bool_), np.zeros(1))
        return np.asarray(self.descended(trial, n_steps, least_gain, kept).constants[0])

    def finished(self, trials: Trials) -> list[tuple[Floats, Floats, Noise]]:
        """The constants and values of the best of each kind, a robust one without its outliers."""
        found = []
        for constants, at, is_robust, _ in zip(*trials.best(1), strict=True):
            noise, values = self._noises[at], self.curve.values(constants[None])[0]
            if is_robust:
                if (kept := noise.sound(values, len(constants), _WARY_SHARE)).all():
                    continue
                constants = self.converged(constants, kept, 0.02, 8, at)
                values = self.curve.values(constants[None])[0]
            found.append((constants, values, noise))
        return found

    def _step(
        self, constants: Floats, noises: Indices, is_robust: Mask, counts: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The new constants, their residuals, and the gain in nats."""
        (values, slopes), (low, high) = self.curve.with_slopes(constants), self.limits
        residuals = pulls = self._each(Noise.residuals, values, noises) * counts
        if self._noises[0].is_discrete:
            pulls = self._each(Noise.pearson, values, noises)
        widths = np.where(is_robust, _CAUCHY_WIDTH, _ENDLESS) * self._sigmas(residuals, noises)
        squares = (residuals / widths[:, None]) ** 2
        trust = counts / np.sqrt(1 + squares)
        slopes *= (self._each(Noise.precisions, values, noises) * trust)[:, None]
        pulls = (pulls * trust)[:, :, None]
        if ((constants <= low) | (constants >= high)).any():  # One that presses on a limit stays.
            is_rising = (slopes @ pulls)[..., 0] > 0
            slopes[np.where(is_rising, constants >= high, constants <= low)] = 0
        sizes = np.abs(slopes).max(axis=2, keepdims=True) * len(counts) ** 0.5 + 1e-300
        slopes /= sizes
        slopes[~np.isfinite(slopes)] = 0
        axes, strengths, rows = np.linalg.svd(slopes, full_matrices=False)
        strengths[strengths < 1e-14] = 0
        shares = strengths[:, None] / (strengths[:, None] ** 2 + _DAMPINGS)
        steps = ((rows @ pulls).swapaxes(1, 2) * shares) @ (axes / sizes).swapaxes(1, 2)
        now = constants[:, None]
        tried = (now + np.where(np.abs(slopes).max(axis=2)[:, None] > 0, steps, 0)).clip(low, high)
        if self._is_quick:
            grown = now * np.exp((steps / now).clip(-_LONGEST_STEP, _LONGEST_STEP))
            tried = np.where(low >= 0, grown.clip(low, high), tried)
        elif 0 < len(self.linear) < constants.shape[1]:
            tried = self._projected(tried, noises, trust)
        values = self.curve.values(tried.reshape(-1, constants.shape[1]))
        after = self._each(Noise.residuals, values.reshape(*tried.shape[:2], -1), noises) * counts
        losses = np.log1p((after / widths[:, None, None]) ** 2).sum(axis=2)
        each, best = np.arange(len(losses)), losses.argmin(axis=1)
        before = np.log1p(squares).sum(axis=1)
        gains = len(counts) / 2 * (before - losses[each, best]) / (before + 1e-300)
        is_better = (gains > 0)[:, None]
        constants = np.where(is_better, tried[each, best], constants)
        return constants, np.where(is_better, after[each, best], residuals), np.fmax(gains, 0)

    def _projected(self, tried: Floats, noises: Indices, trust: Floats) -> Floats:
        """With the linear constants solved anew, a step can follow a narrow, curved valley."""
        values, slopes = self.curve.with_slopes(tried.reshape(-1, tried.shape[2]))
        values, trust = values.reshape(*tried.shape[:2], -1), trust[:, None]
        basis = slopes[:, self.linear].reshape(*tried.shape[:2], len(self.linear), -1)
        basis *= (self._each(Noise.precisions, values, noises) * trust)[:, :, None]
        tried[..., self.linear] += _solved(basis, self._each(Noise.pearson, values, noises) * trust)
        return tried

    def _each(
        self, method: Callable[[Noise, Floats], Floats], values: Floats, noises: Indices
    ) -> Floats:
        """Each trial's values under its own noise. The trials are in the order of the noises."""
        ends = np.searchsorted(noises, np.arange(len(self._noises) + 1)).tolist()
        parts = zip(self._noises, ends, ends[1:], strict=False)
        return np.concatenate([method(noise, values[a:b]) for noise, a, b in parts if a < b])

    def _trust(self, residuals: Floats, noises: Indices) -> Floats:
        widths = _CAUCHY_WIDTH * self._sigmas(residuals, noises)
        return np.asarray(1 / (1 + (residuals / widths[..., None]) ** 2))

    def _sigmas(self, residuals: Floats, noises: Indices) -> Floats:
        typical = np.sort(np.abs(residuals))[..., self._typical]
        return np.asarray(np.maximum(typical, self._least[noises]))

    def _losses(self, residuals: Floats, noises: Indices, is_robust: Mask) -> Floats:
        sigmas = self._sigmas(residuals, noises)
        squares = (residuals / sigmas[:, None]) ** 2
        robust = np.log1p(squares / _CAUCHY_WIDTH**2).mean(axis=1) - _USUAL_CAUCHY_LOSS
        plain = np.log(squares.mean(axis=1) + 1e-30) / 2
        is_finite = np.abs(residuals).max(axis=1) < HUGE
        return np.where(is_finite, np.log(sigmas) + np.where(is_robust, robust, plain), np.inf)


def _solved(basis: Floats, wanted: Floats) -> Floats:
    """Many problems of linear least squares: (…, constants, rows) and (…, rows)."""
    count, both = basis.shape[-2], np.concatenate([basis, wanted[..., None, :]], axis=-2)
    sizes = np.abs(both).max(axis=-1, keepdims=True) + 1e-300
    both /= sizes
    both[~np.isfinite(both)] = 0
    upper = np.asarray(np.linalg.qr(both.swapaxes(-1, -2), mode="r"))[..., :count, :]
    pivots = np.einsum("...ii->...i", upper[..., :count])
    pivots[np.abs(pivots) < 1e-13] = HUGE  # It adds nothing to those before it.
    found = np.linalg.solve(upper[..., :count], upper[..., count:])
    return np.asarray((found * sizes[..., count:, :] / sizes[..., :count, :])[..., 0])
