"""Adding terms one at a time, always the one that promises most by Rao's score test.

For numbers this is least squares, for yes/no and shares logistic regression, and for counts Poisson
regression, in which rates multiply. One more candidate keeps all columns, shrunk by a ridge.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.data.linear import probability
from roids.expression.operators import ADD, CONSTANT, DIVIDE, MULTIPLY, NAMES, NEGATE, VARIABLE
from roids.expression.trees import Tree, tree_of
from roids.search.fitting.noise import Mask, Noise
from roids.search.fitting.observations import Observations
from roids.search.judging.judge import Candidate, Price
from roids.search.regression.terms import Nodes, curved_terms, weighted_sum
from roids.search.settings import GpSettings

_LEAST_RIDGE = 0.25  # Of standardised terms. It keeps weights finite where classes can be parted.
_RIDGES = np.geomspace(1e-3, 3, 12)  # Of the mean information in a term.
_NODES_A_WEIGHT, _PATIENCE, _NEWTON_STEPS = 3, 3, 25
_EXP = (NAMES.index("exp"), 0.0)
_LOGISTIC = (DIVIDE, 0.0), (CONSTANT, 1.0), (ADD, 0.0), (CONSTANT, 1.0), _EXP, (NEGATE, 0.0)


class _Fit(NamedTuple):
    chosen: list[int]  # The intercept is term 0.
    weights: Floats
    sums: Floats
    nats: float


def regressions(
    seen: Observations, kept: Mask, found: list[Tree], gp: GpSettings
) -> list[Candidate]:
    """On the `kept` rows. The parts of the `found` formulas may be terms too."""
    noise, exposures = seen.noises[0], [-1]
    if noise.kind == "counts":  # A column that counts are in proportion to, such as a time at risk.
        rates = seen.columns * (noise.y.sum() / seen.columns.sum(axis=1, keepdims=True))
        deviances = (noise.residuals(rates) ** 2).sum(axis=1)
        deviances[~(rates.min(axis=1) >= 0)] = np.inf
        exposures += [int(deviances.argmin())] * bool(deviances.min() < np.inf)
    return [each for at in exposures for each in _Regression(seen, kept, at, gp).candidates(found)]


class _Regression:
    def __init__(self, seen: Observations, kept: Mask, exposure: int, gp: GpSettings) -> None:
        self._seen, self._gp, self._exposure = seen, gp, exposure
        self._noise: Noise = seen.noises[0]
        roots = self._noise.roots
        if not self._noise.is_discrete:
            roots = self._noise.precisions(seen.y)
            roots = roots / roots.max()
        self._weights = kept * roots**2
        self._weights /= 1 if self._noise.is_discrete else self._weights.mean()
        self._y = seen.y / self._noise.unit
        self._terms: list[Nodes] = [()]
        self._matrix, self._centres, self._spreads = np.ones((1, len(kept))), [0.0], [1.0]
        self._add([((VARIABLE, float(at)),) for at in range(len(seen.columns)) if at != exposure])
        self._n_lines = len(self._terms) - 1

    def candidates(self, found: list[Tree]) -> Iterator[Candidate]:
        lines = list(self._path(self._fit([0], np.zeros(1))))
        yield from map(self._candidate, lines)
        if 1 < self._n_lines <= (self._gp.max_size - 1) // (_NODES_A_WEIGHT + 1):
            yield self._shrunk(lines[-1])
        order = dict.fromkeys([*lines[-1].chosen[1:], *range(1, 1 + self._n_lines)])
        leading = [int(self._terms[at][0][1]) for at in order]
        self._add(curved_terms(self._seen.columns.T, leading, found, self._gp.primitives))
        for start in lines[0], min(lines, key=self._length):
            if path := [each for each in self._path(start) if max(each.chosen) > self._n_lines]:
                yield from map(self._candidate, [*path, self._pruned(min(path, key=self._length))])

    def _add(self, terms: list[Nodes]) -> None:
        rows = [self._matrix]
        for term in terms:
            values = tree_of(term).evaluate(self._seen.columns)
            scaled = values / (largest := np.abs(values).max())
            if np.isfinite(scaled).all() and (spread := scaled[self._weights > 0].std()) > 1e-15:
                rows.append((scaled - scaled.mean())[None] / spread)
                self._terms.append(term)
                self._centres.append(float(scaled.mean() * largest))
                self._spreads.append(float(spread * largest))
        self._matrix = matrix = np.concatenate(rows)
        self._fixed = None if self._noise.is_discrete else (matrix * self._weights) @ matrix.T

    def _means(self, sums: Floats) -> tuple[Floats, Floats]:
        """And their variances, which are also their slopes."""
        if self._noise.kind == "counts":
            means = np.exp(sums) * (
                self._seen.columns[self._exposure] if self._exposure >= 0 else 1
            )
            return means, means
        if self._noise.is_discrete:
            return probability(sums), probability(sums) * probability(-sums)
        return sums, np.ones(len(sums))

    def _normal_equations(self, terms: list[int], sums: Floats) -> tuple[Floats, Floats]:
        (means, variances), design = self._means(sums), self._matrix[terms]
        slopes = design @ (self._weights * (self._y - means))
        if self._fixed is not None:
            return self._fixed[np.ix_(terms, terms)], slopes
        return (design * (self._weights * variances)) @ design.T, slopes

    def _nats(self, sums: Floats) -> float:
        noise, means = self._noise, self._means(sums)[0]
        if not noise.is_discrete:
            return len(sums) / 2 * math.log(self._weights @ (self._y - means) ** 2 + 1e-300)
        deviance = (noise.residuals(sums if noise.is_yes_no else means) ** 2) @ (self._weights > 0)
        # Past the deviance that chance gives, the scatter is taken to be wider.
        usual = math.inf if noise.is_yes_no else len(sums)
        return float(deviance if deviance < usual else usual * (1 + math.log(deviance / usual))) / 2

    def _fit(self, chosen: list[int], weights: Floats, ridge: float = 0.0) -> _Fit:
        """By Newton's method, from those weights."""
        ridges = (np.array(chosen) > 0) * max(ridge, _LEAST_RIDGE * self._noise.is_discrete) + 1e-12
        design = self._matrix[chosen]
        for _ in range(_NEWTON_STEPS if self._noise.is_discrete else 2):
            gram, slopes = self._normal_equations(chosen, weights @ design)
            step = np.linalg.solve(gram + np.diag(ridges), slopes - ridges * weights)
            reach = np.abs(step @ design).max() if self._noise.is_discrete else 1
            weights = weights + step / max(1, reach / 3)  # A long tail could make it overshoot.
            if reach < 0.01:
                break
        return _Fit(chosen, weights, weights @ design, self._nats(weights @ design))

    def _path(self, fit: _Fit) -> Iterator[_Fit]:
        every = list(range(len(self._terms)))
        prices = np.array([self._price(at) for at in every])
        sizes = np.array([len(each) + _NODES_A_WEIGHT for each in self._terms])
        shortest, n_stalled = self._length(fit), 0
        yield fit
        while n_stalled < _PATIENCE and len(fit.chosen) < self._seen.n_conditions - 1:
            (gram, slopes), own = self._normal_equations(every, fit.sums), fit.chosen
            along = np.linalg.solve(gram[np.ix_(own, own)] + 1e-9 * np.eye(len(own)), gram[own])
            norms = gram.diagonal() - (gram[own] * along).sum(axis=0)
            is_new = norms > 1e-8 * gram.diagonal()
            is_new &= sizes[own].sum() - 2 + sizes <= self._gp.max_size
            is_new[own] = False
            if not is_new.any():
                return
            variance = 1.0
            if not self._noise.is_discrete:
                variance = float(np.mean(self._weights * (self._y - fit.sums) ** 2)) + 1e-300
            gains = (slopes - slopes[own] @ along) ** 2 / (2 * variance * norms) - prices
            best = int(np.where(is_new, gains, -np.inf).argmax())
            fit = self._fit([*own, best], np.append(fit.weights, 0))
            shortest, n_stalled = min((shortest, n_stalled + 1), (self._length(fit), 0))
            yield fit

    def _pruned(self, fit: _Fit) -> _Fit:
        """Without the terms that later ones made needless."""
        for term in fit.chosen[1:]:
            others = [at for at, each in enumerate(fit.chosen) if each != term]
            without = self._fit([fit.chosen[at] for at in others], fit.weights[others])
            fit = min(fit, without, key=self._length)
        return fit

    def _shrunk(self, start: _Fit) -> Candidate:
        """With the ridge that promises the least error on new rows, by Akaike's criterion."""
        chosen, weights = list(range(1 + self._n_lines)), np.zeros(1 + self._n_lines)
        weights[start.chosen] = start.weights
        gram = self._normal_equations(chosen, start.sums)[0]
        strengths = np.linalg.eigvalsh(gram[1:, 1:]).clip(0)
        options, n_rows = [], self._seen.n_conditions
        for ridge in _RIDGES * (strengths.mean() or 1):
            fit = self._fit(chosen, weights, ridge)
            count = 1 + (strengths / (strengths + ridge)).sum()
            options.append((fit.nats + count * n_rows / max(n_rows - count - 1, 1e-9), count, fit))
            weights = fit.weights
        _, count, fit = min(options, key=lambda option: option[0])
        return self._candidate(fit, float(count))

    def _price(self, term: int) -> float:
        """A linear term's is Akaike's. Any other is the best of many, and may be hard to read."""
        if term <= self._n_lines:
            return 1.0
        nodes = self._terms[term]
        own = Price.TERM_NODE * len(nodes) + self._worth(len(nodes))
        n_numbers = sum(op == CONSTANT for op, _ in nodes)
        return own + math.log(len(self._terms) - 1 - self._n_lines) + n_numbers

    def _worth(self, n_nodes: int) -> float:
        """What a term must gain to be of any use."""
        each = Price.YES_NO_NODE_A_ROW if self._noise.is_yes_no else Price.TERM_NODE_A_ROW
        return each * self._seen.n_conditions * (n_nodes + _NODES_A_WEIGHT)

    def _length(self, fit: _Fit) -> float:
        return fit.nats + sum(map(self._price, fit.chosen))

    def _candidate(self, fit: _Fit, n_constants: float | None = None) -> Candidate:
        keys = [(len(self._terms[term]), term) for term in fit.chosen]
        order = sorted(range(1, len(keys)), key=keys.__getitem__)
        terms, unit = [fit.chosen[at] for at in order], self._noise.unit
        slopes = fit.weights[order] * unit / np.take(self._spreads, terms)
        intercept = float(fit.weights[0] * unit - slopes @ np.take(self._centres, terms))
        nodes = weighted_sum(intercept, slopes, [self._terms[at] for at in terms])
        if self._noise.kind == "binomial":
            nodes = (*_LOGISTIC, *nodes)
        elif self._noise.kind == "counts":
            factor = ((MULTIPLY, 0.0), (VARIABLE, self._exposure)) * (self._exposure >= 0)
            nodes = (*factor, _EXP, *nodes)
        curved = [at for at in terms if at > self._n_lines]
        n_lines = len(terms) - len(curved)
        price = math.log(math.comb(self._n_lines, n_lines) * (1 + n_lines))
        price += sum(map(self._price, curved)) + n_lines * self._worth(1)
        price += bool(curved) * Price.UNNAMED * 2 / max(self._n_lines, 1)
        # For counts, rates that multiply are themselves the standard form.
        price += Price.REGRESSION * (self._noise.kind != "counts")
        return Candidate(tree_of(nodes), "regression", price, None, n_constants)
