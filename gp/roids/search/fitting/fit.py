"""A formula held against its table: the noise, the suspect rows and the constants' covariance."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset, some_rows
from roids.data.table import Indices
from roids.expression.form import Form, NoiseKind
from roids.expression.formula import Curve, Formula, Places, slopes_of
from roids.expression.model import Model
from roids.expression.operators import CONSTANT
from roids.expression.prediction import evaluated
from roids.expression.trees import Tree
from roids.expression.uncertainty import Uncertainty, Weights, f_tail
from roids.search.fitting.descent import FULL_PRECISION, Descent, Limits
from roids.search.fitting.noise import Mask, Noise, NoiseSetting
from roids.search.fitting.observations import MOST_ROWS, Observations

_MOST_CONSTANTS, _MOST_ROWS_OF_A_FORM = 120, 100_000
_LEAST_SINGULAR_VALUE = 1e-13
_AS_NORMAL = 10**6  # Degrees of freedom.
# In nats. Another kind of noise that is close is named. Ordinary least squares keep their usual
# standard errors, as in other programs, unless it is clear that the noise is relative.
_CLOSE, _CLEAR = 2.0, 5.0
_GROSS = 1.5  # Whoever brings a form expects least squares, and loses only rows past this score.
_SIGNIFICANT = 0.05
_MOST_KNOTS, _LEAST_CORRELATION = 24, 0.7
_MOST_ROUNDS, _MOST_LISTED = 5, 1000


class Fit:
    """What a tree's constants are worth as they stand. `refitted` gives the best ones.

    Rows with a gap have no part in any of this, unless they are most rows.

    Attributes:
        values: The tree's, on every row of the table.
        seen: The rows that it was fitted to, of which `kept` count.
        scores: For each row but those of `X_test`. Over 1, it is a suspect.
        noise: The likeliest one, which gives the suspects and the intervals of new rows.
        rival_noise: Another kind that is nearly as likely.
        loss: The noise that the constants are fitted under. A form's may be absolute regardless.
        is_sandwich: Whether the covariance allows for `loss` not being `noise`.
    """

    @np.errstate(all="ignore")
    def __init__(
        self,
        tree: Tree,
        form: Form | None,
        data: Dataset,
        setting: NoiseSetting,
        places: Places | None = None,
    ) -> None:
        self.tree, self.form, self.data = tree, form, data
        # A 1 is part of the shape, as in 1/x, and was not fitted.
        is_fitted = (tree.ops == CONSTANT) & ((tree.values != 1) | (len(tree.ops) == 1))
        own = form.places if form else np.flatnonzero(is_fitted)[:, None].tolist()
        self.places: Places = own if places is None else places
        self.values, self.is_complete = evaluated(tree, data.table.X), _complete_rows(tree, data)
        self._skips_gaps = 2 * self.is_complete[data.fitted].sum() >= len(data.fitted)
        is_usable = np.isfinite(self.values) & (self.is_complete | (not self._skips_gaps))
        rows = data.fitted[is_usable[data.fitted]]
        n_rows = _MOST_ROWS_OF_A_FORM if form else MOST_ROWS
        rows = some_rows(rows if len(rows) else data.fitted, n_rows)
        self.seen = seen = Observations(data, rows, setting)
        self._values, self._count = self.values[rows], len(self.places)
        kind = form.noise if form else None
        self._ranked = seen.ranked(self._values, self._count, kind if kind == "relative" else None)
        least, noise = self._ranked[0]
        lags = [(nats - least, each.kind) for nats, each in self._ranked if each.kind != noise.kind]
        lag, rival = lags[0] if lags else (math.inf, None)
        self.rival_noise: NoiseKind | None = rival if lag < _CLOSE else None
        self.noise = noise = replace(noise, kind=kind) if kind == "binomial" else noise
        self.loss = seen.noises[0] if kind == "absolute" else noise
        self.is_sandwich = self.loss is not noise and lag > _CLEAR
        self._groups = None
        if data.source.groups is not None and np.ptp(data.source.groups[rows]):
            self._groups = np.unique(data.source.groups[rows], return_inverse=True)[1]

        n_groups = 0 if self._groups is None else int(self._groups.max()) + 1
        most = _GROSS if form and not form.name else 1
        cut = noise.cut(noise.residuals(self._values), self._count, n_groups, most) / most
        every = np.arange(len(data.conditions))
        roots = data.table.root_weights(every) * noise.roots[0] / data.table.root_weights(rows[:1])
        self._whole = whole = replace(noise, y=data.table.y[every], roots=roots)
        self.scores = np.where(self.is_complete[every], whole.scores(self.values[every], cut), 0)
        self.kept: Mask = (self.scores[rows] <= most) | noise.is_yes_no
        if not self.kept.all():  # The curve's own error counts for a row that had no say in it.
            slopes = self._slopes * noise.precisions(self._values)[:, None]
            reach = slopes[~self.kept] @ inverse_root(slopes[self.kept])[0].T
            self.scores[rows[~self.kept]] /= np.sqrt(1 + np.fmin((reach**2).sum(axis=1), 3))
            self.kept = self.scores[rows] <= most

    @classmethod
    def of(cls, model: Model, data: Dataset, setting: NoiseSetting) -> "Fit":
        return cls(model.tree, model.form, data, setting)

    @property
    def suspects(self) -> Indices:
        """The worst first, and at most 1,000."""
        rows = np.flatnonzero(self.scores > 1)
        return rows[np.argsort(-self.scores[rows], kind="stable")[:_MOST_LISTED]]

    @cached_property
    @np.errstate(all="ignore")
    def standardised(self) -> Floats:
        """The residuals of the rows that have a score, in σ."""
        return self._whole.residuals(self.values[: len(self.scores)]) / self.sigma

    @cached_property
    def is_at_a_bound(self) -> Mask:
        """Such a constant counts as given."""
        constants = self.form.constants if self.form else ()
        is_held = [self.tree.values[each.places[0]] in each.bounds for each in constants]
        return np.array(is_held or [False] * self._count, np.bool_)

    @cached_property
    def standard_errors(self) -> Floats:
        """NaN for a constant that is at a bound, or that others can make up for."""
        errors = np.full(self._count, np.nan)
        if self._count <= _MOST_CONSTANTS and self.degrees >= 1:
            is_fixed = np.linalg.norm(self._inverse[1], axis=0) < 1e-3
            errors[is_fixed] = np.hypot.reduce(np.abs(self.root), axis=0, initial=0)[is_fixed]
        return errors

    @cached_property
    def residual_degrees(self) -> int:
        """The labels' effects were fitted before the formula, and count as constants too."""
        inputs, n_rows = self.data.encoding.inputs, int(self.kept.sum())
        n_effects = sum(len(inputs[at].constants) for at in self.tree.inputs)
        rank = len(self._inverse[0]) if self._count <= _MOST_CONSTANTS else self._count
        return max(n_rows - rank - min(n_effects, n_rows // 2), 0)

    @cached_property
    def degrees(self) -> float:
        """Those of the standard errors. With groups: their number, less what only they inform."""
        if self._groups is None:
            return self.residual_degrees if self._estimates_sigma else _AS_NORMAL
        sizes = np.bincount(self._groups[self.kept])
        between = (_by_group(self._basis, self._groups[self.kept]) ** 2).sum(axis=1) / sizes.clip(1)
        return max(int(np.count_nonzero(sizes)) - max(float(between.sum()), 1), 1)

    @cached_property
    def chi_square(self) -> tuple[float, float]:
        """Pearson's, and the chance of a larger one if the noise's σ is 1."""
        total, degrees = float(self._residuals @ self._residuals), max(self.residual_degrees, 1)
        return total, f_tail(total / degrees, degrees, 1000 * _AS_NORMAL)

    @cached_property
    def lack_of_fit(self) -> tuple[float, float] | None:
        """With replicates: F, of the formula's misses over their scatter, and its chance."""
        within, between, n_levels = self.noise.replicated(
            self.noise.pearson(self._values), self.kept
        )
        degrees = n_levels - len(self._inverse[0]), int(self.kept.sum()) - n_levels
        if min(degrees) < 1 or not within or self.noise.is_yes_no or self._groups is not None:
            return None
        ratio = between / degrees[0] / (within / degrees[1])
        return ratio, f_tail(ratio, *degrees)

    @cached_property
    def sigma(self) -> float:
        return self._scatter(self._residuals) if self._estimates_sigma else 1.0

    @cached_property
    @np.errstate(all="ignore")
    def root(self) -> Floats:
        """R, for which RᵀR is the constants' covariance."""
        residuals = self.loss.pearson(self._values)[self.kept]
        if self._groups is not None:
            parts = _cluster_parts(self._basis, residuals, self._groups[self.kept])
        elif self.is_sandwich:
            spreads = self.loss.precisions(self._values) / self.noise.precisions(self._values)
            parts = self._basis * (self.sigma * spreads[self.kept, None])
        else:
            parts = self._basis * (self._scatter(residuals) if self._estimates_sigma else 1)
        upper = np.linalg.qr(np.nan_to_num(parts), mode="r")
        return np.asarray(np.nan_to_num(upper @ self._inverse[0]))

    def _scatter(self, residuals: Floats) -> float:
        total = float(np.hypot.reduce(np.abs(residuals), initial=0))
        return total / math.sqrt(max(self.residual_degrees, 1))

    def uncertainty(self) -> Uncertainty:
        noise, sigma = self.noise, self.sigma
        degrees: float = self.residual_degrees if self._estimates_sigma else _AS_NORMAL
        if self._groups is not None and degrees and not noise.knows_sigma:
            sigma, degrees = _of_a_new_group(self._residuals, self._groups[self.kept], self.degrees)
        return Uncertainty(
            sigma * noise.unit * (not noise.is_yes_no),
            noise.knee,
            self.degrees if noise.is_yes_no else degrees,
            tuple(map(tuple, self.places[: self._slopes.shape[1]])),
            tuple(map(tuple, self.root.tolist())),
            noise.kind,
            self._weights(),
            bool(noise.knee and noise.y.min() > 0),
            bool(self._skips_gaps),
            self._widening(),
        )

    @np.errstate(all="ignore")
    def _widening(self) -> tuple[tuple[float, float], ...]:
        """Few rows can't tell the kinds of noise apart, so their variances are averaged."""
        if len(self._ranked) == 1 or not math.isfinite(self._ranked[0][0]):
            return ((0.0, 1.0),)
        values = np.unique(np.quantile(np.nan_to_num(self._values), np.linspace(0, 1, 7)))

        def sigmas(noise: Noise) -> Floats:
            total = np.linalg.norm(noise.residuals(self._values)[self.kept])
            return np.asarray(total * noise.unit / noise.scale.slopes(values))

        nats = np.array([own - self.seen.odds_against(noise) for own, noise in self._ranked])
        every, odds = np.array([sigmas(e) for _, e in self._ranked]), np.exp(nats.min() - nats)
        variances = np.average((every / every[0])[odds > 0.01] ** 2, 0, odds[odds > 0.01])
        factors = np.nan_to_num(np.sqrt(variances), nan=1).clip(0.5, 2)
        return tuple(zip(values.tolist(), factors.tolist(), strict=True))

    def _weights(self) -> Weights | None:
        source = self.data.source
        if source.weights is None:
            return None
        order = np.argsort(self._values)
        variances = self.noise.roots[order] ** -2.0
        ranks = np.argsort(np.argsort(variances, kind="stable"))
        is_related = abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) > _LEAST_CORRELATION
        n_parts = min(len(order), _MOST_KNOTS) if is_related else 1
        parts = np.array_split(np.arange(len(order)), n_parts)
        return Weights(
            source.weighting,
            source.weights_name,
            float(source.weights[self.seen.rows[0]] / self.noise.roots[0] ** 2),
            tuple(float(np.nan_to_num(self._values[order[each]].mean())) for each in parts),
            tuple(math.log(variances[each].mean()) for each in parts),
        )

    @cached_property
    def _estimates_sigma(self) -> bool:
        """Counts and shares have more spread than chance gives only if they show it."""
        if self.noise.is_yes_no or self.noise.kind == "sigma":
            return False
        return not self.noise.is_discrete or self.chi_square[1] < _SIGNIFICANT

    @cached_property
    def _residuals(self) -> Floats:
        """Pearson's, but one event where next to none was expected must not rule them all."""
        with np.errstate(all="ignore"):
            most = 2 * np.abs(self.noise.residuals(self._values))
            return self.noise.pearson(self._values).clip(-most, most)[self.kept]

    @cached_property
    def _slopes(self) -> Floats:
        if self._count > _MOST_CONSTANTS:
            return np.empty((len(self._values), 0))
        return slopes_of(self.tree, self.places, self.seen.columns) * ~self.is_at_a_bound

    @cached_property
    def _weighted(self) -> Floats:
        with np.errstate(all="ignore"):
            slopes = self._slopes * self.loss.precisions(self._values)[:, None]
        return np.nan_to_num(slopes[self.kept])

    @cached_property
    def _inverse(self) -> tuple[Floats, Floats]:
        return inverse_root(self._weighted)

    @cached_property
    def _basis(self) -> Floats:
        """(rows, rank) orthonormal columns: the ways in which the constants can move the fit."""
        return self._weighted @ self._inverse[0].T


@np.errstate(all="ignore")
def refitted(
    tree: Tree,
    form: Form | None,
    data: Dataset,
    setting: NoiseSetting,
    places: Places | None = None,
) -> Fit:
    """With the constants that are the likeliest for the very rows and noise that their Fit has."""
    fit = Fit(tree, form, data, setting, places)
    for _ in range(_MOST_ROUNDS):
        before, fit = fit, Fit(converged(fit, fit.kept), form, data, setting, places)
        if np.array_equal(before.kept, fit.kept) and before.loss.knee == fit.loss.knee:
            break
    return fit


def converged(
    fit: Fit, kept: Mask, least_gain: float = FULL_PRECISION, loss: Noise | None = None
) -> Tree:
    formula, constants = Formula.of(fit.tree, fit.places)
    limits = Limits.of([each.bounds for each in fit.form.constants]) if fit.form else None
    descent = Descent(Curve(formula, fit.seen.columns), [loss or fit.loss], limits)
    return formula.with_values(descent.converged(constants, kept, least_gain))


def with_uncertainty(model: Model, data: Dataset, setting: NoiseSetting) -> Model:
    return replace(model, uncertainty=Fit.of(model, data, setting).uncertainty())


@np.errstate(all="ignore")
def inverse_root(slopes: Floats) -> tuple[Floats, Floats]:
    """R with RᵀR = (JᵀJ)⁻¹ and as many rows as J's rank, and the directions that J leaves free."""
    if not slopes.size:
        return np.empty((0, slopes.shape[1])), np.eye(slopes.shape[1])
    slopes = np.nan_to_num(slopes, posinf=0, neginf=0)
    sizes = np.where(slopes.any(axis=0), np.abs(slopes).max(axis=0), 1)
    _, values, directions = np.linalg.svd(slopes / sizes, full_matrices=False)
    is_real = values > _LEAST_SINGULAR_VALUE * values[0]
    return directions[is_real] / values[is_real, None] / sizes, directions[~is_real]


def _cluster_parts(basis: Floats, residuals: Floats, groups: Indices) -> Floats:
    """Each group's pull on the constants, enlarged by its leverage (Bell and McCaffrey's CR2).

    What one group alone determines has no other to differ from, and gets the rows' own scatter.
    """
    parts, sigma = [], float(np.sqrt(np.mean(residuals**2)))
    for rows in np.split(np.argsort(groups), np.cumsum(np.bincount(groups))[:-1]):
        left, strengths, axes = np.linalg.svd(basis[rows], full_matrices=False)
        is_alone = strengths**2 > 1 - 1e-6
        shares = np.where(is_alone, 0, strengths / np.sqrt(1 - strengths**2))
        parts += [(residuals[rows] @ left * shares) @ axes, *sigma * axes[is_alone]]
    return np.reshape(parts, (len(parts), basis.shape[1]))


def _of_a_new_group(residuals: Floats, groups: Indices, degrees: float) -> tuple[float, float]:
    """A row's σ by an analysis of variance, and Satterthwaite's degrees of freedom."""
    sizes = np.bincount(groups)
    means = np.bincount(groups, residuals) / sizes.clip(1)
    n_groups = int(np.count_nonzero(sizes))
    between = float(sizes @ means**2) / len(groups) * n_groups / degrees
    within = float(((residuals - means[groups]) ** 2).sum()) / len(groups)
    doubt = between**2 / degrees + within**2 / max(len(groups) - n_groups, 1)
    return math.sqrt(between + within), (between + within) ** 2 / doubt if doubt else degrees


def _by_group(values: Floats, groups: Indices) -> Floats:
    sums = np.zeros((groups.max() + 1, values.shape[1]))
    np.add.at(sums, groups, values)
    return sums


def _complete_rows(tree: Tree, data: Dataset) -> Mask:
    """Those with a value, or a label that was fitted, in each column that the formula uses."""
    source, is_complete = data.source, np.ones(len(data.table.y), np.bool_)
    inputs = [data.encoding.inputs[at] for at in tree.inputs]
    for position in {e.column for e in inputs} - {e.column for e in inputs if e.form == "gap"}:
        values = source.X[:, position]
        is_complete &= ~np.isnan(values)
        if source.described_columns()[position].kind == "category":
            is_complete &= np.isin(values, values[data.fitted])
    return is_complete
