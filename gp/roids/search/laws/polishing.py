"""From a rough fit to a candidate: its view chosen, exponents rounded, needless parts dropped."""

import math
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.search.fitting.noise import LEAST_SIGMA
from roids.search.laws.fitter import Fitter, Mask, Starts
from roids.search.laws.form import PRODUCT, Form
from roids.search.laws.prices import FITTED_EXPONENT, Prices
from roids.search.laws.rewriting import balanced, cheapest, collapsed
from roids.search.laws.sample import Sample

# More rows than this count as this many. What a wrong form misses is no noise, and would otherwise
# pay for any number of further terms.
_MOST_ROWS_COUNTED = 256
_POLE = 0.2  # For each row counted: only a form that is right about a pole can afford it.
_LARGEST_EXPONENT = 16
_STEPS = 30
_HOPED = 0.12
_CLOSE = 0.03  # Exponents this near to round ones are rounded together.


class Candidate(NamedTuple):
    form: Form
    view: int
    sigma: float
    misfit: float  # In nats: the residuals, the digits of the fitted constants, and any pole.
    price: float

    @property
    def length(self) -> float:
        return self.misfit + self.price

    @property
    def is_exact(self) -> bool:
        return self.sigma < 3 * LEAST_SIGMA


class Polisher:
    def __init__(self, sample: Sample, prices: Prices, fitter: Fitter) -> None:
        self._sample, self._prices, self._fitter = sample, prices, fitter
        self.n_counted = min(sample.n_rows, _MOST_ROWS_COUNTED)
        self._share = self.n_counted / sample.n_rows

    def polished(self, form: Form) -> Candidate:
        """In its best view, with its exponents rounded where the data can't tell."""
        form = collapsed(form)
        views = range(len(self._sample.views))
        best = min((self.fitted(form, view, 4) for view in views), key=length_of)
        if best.misfit == math.inf:
            return best
        form = balanced(best.form, self._sample, self._prices)
        best = self._rounded(self.fitted(form, best.view))
        if usual := self._prices.with_usual_signs(best.form):
            node = int((usual.odd != best.form.odd).any(axis=1).argmax())
            unsure = node if usual.kinds[node] == PRODUCT else int(usual.parents[node])
            best = min(best, self.fitted(usual, best.view, 8, unsure), key=length_of)
        form = cheapest(best.form, self._sample, self._prices)
        if self._prices.of(form) < best.price - 1e-9:
            return self._rounded(self.fitted(form, best.view))
        return best

    def estimated(self, form: Form, view: int) -> Candidate:
        """After one quick fit, at the price that it might have once it is polished."""
        rough = self.fitted(collapsed(form), view, 5)
        if rough.misfit == math.inf:
            return rough
        hoped = rough.form.copy()
        halves = np.round(2 * hoped.values[:, 1:]) / 2
        np.copyto(hoped.values[:, 1:], halves, where=np.abs(hoped.values[:, 1:] - halves) < _HOPED)
        n_rounded = np.count_nonzero(hoped.values != rough.form.values)
        misfit = rough.misfit - n_rounded * self._digits(rough.sigma, view)
        return rough._replace(misfit=misfit, price=self._prices.of(hoped))

    def pruned(self, candidate: Candidate) -> Candidate:
        """Without the parts that don't pay their price."""
        while True:
            trials = [self._refitted_without(candidate, node) for node in parts_of(candidate.form)]
            best = min(trials, key=length_of, default=candidate)
            if not best.length < candidate.length + 2 * FITTED_EXPONENT or best is candidate:
                return candidate
            best = self.polished(best.form)
            if not best.length < candidate.length:
                return candidate
            candidate = best

    def fitted(self, form: Form, view: int, n_steps: int = _STEPS, unsure: int = 0) -> Candidate:
        return self._best_of(form, Starts.of(form), view, n_steps, unsure)

    def _best_of(
        self, form: Form, starts: Starts, number: int, n_steps: int, unsure: int = 0
    ) -> Candidate:
        view, free = self._sample.views[number], self._prices.is_fitted(form)
        outcomes = self._fitter.improve(form, starts, free, view, n_steps, unsure)
        best = int(outcomes[:, 0].argmin())
        (loss, sigma), form = outcomes[best].tolist(), starts.form(form, best)
        n_fitted, spare = np.count_nonzero(free), view.n_cases - np.count_nonzero(free) - 1
        exponents = (
            np.abs(form.values[:, 1:]).max(initial=0),
            *np.abs(form.values[form.factors(), 0]),
        )
        if not (spare > 0 and max(exponents) <= _LARGEST_EXPONENT and loss < math.inf):
            return Candidate(form, number, sigma, math.inf, math.inf)
        misfit = self._share * (loss + view.log_stretch)
        misfit += n_fitted * (self._digits(sigma, number) + (n_fitted + 1) / spare)
        misfit += _POLE * self.n_counted * self._fitter.has_pole(form, view)
        return Candidate(form, number, sigma, misfit, self._prices.of(form))

    def _digits(self, sigma: float, view: int) -> float:
        return max(0.0, math.log(self._sample.views[view].spread / sigma))

    def _refitted_without(self, candidate: Candidate, node: int) -> Candidate:
        form = collapsed(candidate.form.without(node))
        return self.fitted(form, candidate.view, 6, unsure=1)

    def _rounded(self, candidate: Candidate) -> Candidate:
        """`candidate` must be the latest fit, whose covariance tells which roundings are likely."""
        prices = self._prices
        tried = np.zeros(candidate.form.values.shape, np.bool_)
        tried[candidate.form.kinds == PRODUCT, 0] = True
        at_once = True
        while candidate.misfit < math.inf:
            free = prices.is_fitted(candidate.form)
            if not (free & ~tried).any():
                break
            covariance = self._fitter.covariance(int(free.sum()))
            values = candidate.form.values[free]
            variances = np.abs(covariance.diagonal()) * candidate.sigma**2 / self._share
            saved = prices.column + FITTED_EXPONENT + self._digits(candidate.sigma, candidate.view)
            saved += 0 if prices.has_power else 1000
            penalties = (values[:, None] - prices.round_values) ** 2 / (
                2 * variances[:, None] + 1e-300
            )
            gains = saved - prices.round_prices - penalties
            gains[tried[free]] = -np.inf
            targets, gains = prices.round_values[gains.argmax(axis=1)], gains.max(axis=1)
            if gains.max() < 0:
                break
            chosen = (gains > 0) & (np.abs(values - targets) < _CLOSE) & at_once
            if not chosen.any():
                chosen = np.arange(len(gains)) == gains.argmax()
            trial = self._with(candidate, free, chosen, targets, covariance)
            if trial.length < candidate.length:
                candidate = trial
                continue
            if chosen.sum() == 1:
                tried[tuple(np.argwhere(free)[chosen][0])] = True
            at_once = False
            candidate = self.fitted(candidate.form, candidate.view, 1)
        return candidate

    def _with(
        self, candidate: Candidate, free: Mask, chosen: Mask, targets: Floats, covariance: Floats
    ) -> Candidate:
        """Refitted with those exponents rounded, after the others have made up for it, or not."""
        form, values = candidate.form, candidate.form.values[free]
        within = covariance[np.ix_(chosen, chosen)]
        try:
            steps = covariance[:, chosen] @ np.linalg.solve(within, (targets - values)[chosen])
        except np.linalg.LinAlgError:
            steps = np.zeros(len(values))
        is_coefficient = np.zeros(free.shape, np.bool_)
        is_coefficient[form.kinds == PRODUCT, 0] = True
        made_up = np.where(is_coefficient[free], values * np.exp(steps.clip(-9, 9)), values + steps)
        starts = Starts.of(form, 2)
        for start, others in zip(starts.values, (made_up, values), strict=True):
            start[free] = np.where(chosen, targets, others)
        form = starts.form(form)
        rough = self._best_of(form, starts, candidate.view, 3)
        return self.fitted(rough.form, candidate.view)


def parts_of(form: Form) -> list[int]:
    """The factors, and the terms that are not alone in their sums."""
    parents = form.parents.tolist()
    terms = [node for node in form.of_kind(PRODUCT) if parents.count(parents[node]) > 1]
    return [*form.factors(), *terms]


def length_of(candidate: Candidate) -> float:
    return candidate.length
