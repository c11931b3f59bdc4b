"""Least squares without starting values, under absolute and relative noise, and past outliers.

Constants that the formula is linear in are solved for each guess at the others. The best guesses go
on by Levenberg–Marquardt, together, each under one kind of noise and by squares or Cauchy's loss.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.search.fitting.noise import Floats, Targets
from roids.search.forms.slopes import Curve

Mask = NDArray[np.bool_]

_DAMPINGS = np.array([1e-15, 1e-8, 1e-5, 1e-3, 0.03, 1.0, 30.0])[
    :, None
]  # All are tried each step.
_CAUCHY_WIDTH = 2.0  # In σ.
_USUAL_CAUCHY_LOSS = 0.25  # That of normal residuals.
_ENDLESS = 1e9  # A knee or a width of this many times the data bends nothing.
_PATIENCE = 15  # In steps.
_LONGEST_STEP = 3.0  # Of a positive constant's logarithm.


class Limits(NamedTuple):
    low: Floats
    high: Floats


class Trials(NamedTuple):
    """Sets of constants, each with its kind of noise, by its position, and its kind of loss."""

    constants: Floats
    noises: NDArray[np.int64]
    is_robust: Mask
    losses: Floats  # The logarithm of the residuals' σ. They compare within a kind.

    def joined(self, other: "Trials") -> "Trials":
        return Trials._make(map(np.concatenate, zip(self, other, strict=True)))

    def best(self, count: int) -> "Trials":
        """So many of each kind."""
        kinds = 2 * self.noises + self.is_robust
        order = np.lexsort((self.losses, kinds))
        ranks = np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])
        kept = order[(ranks < count) & (self.losses[order] < np.inf)]
        return Trials._make(array[kept] for array in self)


class Fitter:
    def __init__(
        self, curve: Curve, noises: list[Targets], limits: Limits, projects: bool = True
    ) -> None:
        """Without `projects`, a step takes half the time, and more are needed."""
        self._projects = projects
        self.curve, self.limits, self._linear = curve, limits, curve.linear_constants()
        self._y, self._roots = noises[0].y, noises[0].root_weights
        # One expression serves both kinds, since asinh is straight far under its knee.
        flat = _ENDLESS * max(float(np.abs(self._y).max()), noises[0].unit)
        self._knees = np.array([[min(each.knee, flat)] for each in noises])
        self._units = np.array([[flat / e.unit if e.kind == "absolute" else 1.0] for e in noises])
        self._bent_y = np.arcsinh(self._y / self._knees)
        self._least = np.array([each.least_sigma for each in noises])
        n_rows, n_constants = len(self._y), len(curve.formula.constants)
        # The constants could be bent to hit the rows under a lower quantile.
        self._typical = min(int(0.7 * n_rows + 0.3 * n_constants), n_rows - 1)

    def started(self, guesses: Floats, count: int) -> Trials:
        """The best few guesses of each kind, with their linear constants solved."""
        guesses, linear = guesses.clip(*self.limits), self._linear
        guesses[:, linear] = 0
        rest, slopes = self.curve.with_slopes(guesses)
        basis, wanted = slopes[:, linear], self._y - rest
        noises = np.arange(len(self._knees))[:, None]
        plain = self._stretch(self._y, noises)
        middle = self._residuals(np.median(self._y, keepdims=True), noises)
        weights, parts = plain, []
        for turn in range(3):
            solved = _solved(basis * weights[:, :, None], wanted * weights)
            residuals = self._residuals(rest + (solved[:, :, None] @ basis)[:, :, 0], noises)
            if turn != 1:
                constants = np.repeat(guesses[None], len(noises), axis=0)
                constants[..., linear] = solved
                kinds = np.repeat(noises, len(guesses)), np.full(constants.shape[:2], turn > 0)
                losses = self._losses(residuals, noises, np.array(turn > 0))
                losses[(constants < self.limits.low).any(axis=2)] = np.inf
                flat = constants.reshape(-1, guesses.shape[1])
                parts.append(Trials(flat, kinds[0], kinds[1].ravel(), losses.ravel()))
            # The robust fit begins by doubting the targets that are far from all others.
            far = residuals if turn else middle
            widths = _CAUCHY_WIDTH * self._sigmas(far, noises)
            weights = plain / (1 + (far / widths[..., None]) ** 2)
        return Trials.joined(*parts).best(count)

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
        counts = np.ones(len(self._y)) if kept is None else kept.astype(float)
        active = np.arange(len(losses))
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

    def _step(
        self, constants: Floats, noises: NDArray[np.int64], is_robust: Mask, counts: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The new constants, their residuals, and the gain in nats."""
        values, slopes = self.curve.with_slopes(constants)
        residuals = self._residuals(values, noises) * counts
        widths = (np.where(is_robust, _CAUCHY_WIDTH, _ENDLESS) * self._sigmas(residuals, noises))[
            :, None
        ]
        squares = (residuals / widths) ** 2
        trust = counts / np.sqrt(1 + squares)
        slopes *= (self._stretch(values, noises) * trust)[:, None]
        sizes = np.sqrt(np.einsum("ijk,ijk->ij", slopes, slopes))[:, :, None] + 1e-300
        slopes /= sizes
        slopes[~np.isfinite(slopes)] = 0
        strengths, axes = np.linalg.eigh(slopes @ slopes.swapaxes(1, 2))
        pulls = (slopes @ (residuals * trust)[:, :, None]).swapaxes(1, 2) @ axes
        steps = (pulls / (np.abs(strengths)[:, None] + _DAMPINGS)) @ (axes / sizes).swapaxes(1, 2)
        now = constants[:, None]
        grown = now * np.exp((steps / now).clip(-_LONGEST_STEP, _LONGEST_STEP))
        tried = np.where(self.limits.low >= 0, grown, now + steps).clip(*self.limits)
        if self._projects and 0 < len(self._linear) < constants.shape[1]:
            tried = self._projected(tried, noises, trust)
        values = self.curve.values(tried.reshape(-1, constants.shape[1]))
        after = self._residuals(values.reshape(*tried.shape[:2], -1), noises[:, None]) * counts
        losses = np.log1p((after / widths[:, None]) ** 2).sum(axis=2)
        best, each = losses.argmin(axis=1), np.arange(len(losses))
        gains = len(counts) / 2 * (1 - losses[each, best] / np.log1p(squares).sum(axis=1))
        is_better = (gains > 0)[:, None]
        constants = np.where(is_better, tried[each, best], constants)
        return constants, np.where(is_better, after[each, best], residuals), np.fmax(gains, 0)

    def _projected(self, tried: Floats, noises: NDArray[np.int64], trust: Floats) -> Floats:
        """With the linear constants solved anew, a step can follow a narrow, curved valley."""
        values, slopes = self.curve.with_slopes(tried.reshape(-1, tried.shape[2]))
        values, noises = values.reshape(*tried.shape[:2], -1), noises[:, None]
        basis = slopes[:, self._linear].reshape(*tried.shape[:2], len(self._linear), -1)
        basis *= (self._stretch(values, noises) * trust[:, None])[:, :, None]
        tried[..., self._linear] += _solved(basis, self._residuals(values, noises) * trust[:, None])
        return tried.clip(*self.limits)

    def _stretch(self, values: Floats, noises: NDArray[np.int64]) -> Floats:
        """How fast each residual changes with its value."""
        return np.asarray(self._roots * self._units[noises] / np.hypot(self._knees[noises], values))

    def _residuals(self, values: Floats, noises: NDArray[np.int64]) -> Floats:
        """In units of a typical target, and huge where a value is not finite."""
        bent = self._bent_y[noises] - np.arcsinh(values / self._knees[noises])
        return np.asarray(np.fmax(np.fmin(bent * (self._units[noises] * self._roots), 1e30), -1e30))

    def _sigmas(self, residuals: Floats, noises: NDArray[np.int64]) -> Floats:
        typical = np.sort(np.abs(residuals))[..., self._typical]
        return np.asarray(np.maximum(typical, self._least[noises]))

    def _losses(self, residuals: Floats, noises: NDArray[np.int64], is_robust: Mask) -> Floats:
        sigmas = self._sigmas(residuals, noises)
        squares = (residuals / sigmas[..., None]) ** 2
        robust = np.log1p(squares / _CAUCHY_WIDTH**2).mean(axis=-1) - _USUAL_CAUCHY_LOSS
        losses = np.log(sigmas) + np.where(
            is_robust, robust, np.log(squares.mean(axis=-1) + 1e-30) / 2
        )
        return np.where(np.abs(residuals).max(axis=-1) < 1e30, losses, np.inf)


def _solved(basis: Floats, wanted: Floats) -> Floats:
    """Many problems of linear least squares: (…, constants, rows) and (…, rows)."""
    gram = basis @ basis.swapaxes(-1, -2)
    sizes = np.sqrt(np.einsum("...ii->...i", gram))[..., None] + 1e-150
    gram = gram / sizes / sizes.swapaxes(-1, -2)
    gram[~np.isfinite(gram).all(axis=(-1, -2))] = 0
    gram += 1e-13 * np.eye(gram.shape[-1])
    return np.asarray((np.linalg.solve(gram, basis @ wanted[..., None] / sizes) / sizes)[..., 0])
