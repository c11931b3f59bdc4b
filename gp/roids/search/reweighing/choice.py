"""Choosing and weighting terms one at a time, by logistic regression or least squares."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.data.linear import LeastSquares, log_loss, probability
from roids.data.split import frozen_generator
from roids.data.table import Indices, Table
from roids.expression.prediction import evaluated
from roids.expression.trees import Forest, Tree, forest_of, tree_of
from roids.search.evolution.archive import unbeaten
from roids.search.reweighing.terms import Term, curved_terms, linear_terms, weighted_sum
from roids.search.settings import GpSettings

_MOST_ROWS, _MOST_ROWS_REFITTED = 8192, 65_536
_RIDGE = 0.25  # Keeps the weights finite where the classes can be parted.
_NODES_A_WEIGHT = 3
# In nats a row, for classes and for numbers: on a large table, a slight gain is real but no use.
_WORTH_OF_A_NODE = {True: 1e-4, False: 7e-4}
_PATIENCE = 2
_ROUNDING = 0.003  # What it may do to a prediction: in log-odds, or in the residuals' σ.


class _Fit(NamedTuple):
    terms: list[Term]
    values: Floats
    misfit: float  # The negative log-likelihood.
    length: float  # With the terms' prices.

    @property
    def size(self) -> int:
        return 1 + sum(len(term.nodes) + _NODES_A_WEIGHT for term in self.terms)


class Chooser:
    def __init__(self, table: Table, rows: Indices, gp: GpSettings) -> None:
        self._table, self._gp = table, gp
        self._all_rows = frozen_generator("choice", 0).permutation(rows)
        rows = self._all_rows[:_MOST_ROWS]
        self._X, self._y = self._table.X[rows], self._table.y[rows]
        self._weights = self._table.row_weights[rows]
        self._values: dict[Term, Floats] = {}

    def choose(self, found: Iterable[Tree]) -> tuple[Tree, Forest]:
        """The model and the front."""
        lines = self._usable(linear_terms(self._X.shape[1], len(self._y)))
        fits = list(self._path(self._fit([]), lines))
        linear = min(fits, key=_length)
        ranked = [*fits[-1].terms, *lines]
        leading = list(dict.fromkeys(int(term.nodes[0][1]) for term in ranked))
        seen = self._table.X[self._all_rows]
        terms = lines + self._usable(curved_terms(seen, leading, found, self._gp.primitives))
        for start in fits[0], linear:
            path = list(self._path(start, terms))
            fits += [*path, self._pruned(min(path, key=_length))]
        best = min(fits, key=_length)
        sizes, lengths = np.array([f.size for f in fits]), np.array([f.misfit for f in fits])
        front = [fits[place] for place in unbeaten(sizes, lengths)]
        return self._tree(best), forest_of([self._tree(fit) for fit in front])

    def _usable(self, terms: list[Term]) -> list[Term]:
        for term in terms:
            values = evaluated(tree_of(term.nodes), self._X)
            if np.isfinite(values).all() and values.min() < values.max():
                self._values[term] = values / np.abs(values).max()
        return [term for term in terms if term in self._values]

    def _path(self, fit: _Fit, terms: list[Term]) -> Iterator[_Fit]:
        """Always with the term that promises most by Rao's score test, less its price."""
        candidates = self._matrix(terms)
        prices = np.array([self._price(term) for term in terms])
        sizes = np.array([len(term.nodes) + _NODES_A_WEIGHT for term in terms])
        shortest, n_stalled = fit.length, 0
        yield fit
        while terms and n_stalled < _PATIENCE and len(fit.terms) < len(self._y) - 2:
            roots, residuals = self._standardised(fit.values)
            basis = np.linalg.qr(roots * np.c_[np.ones(len(roots)), self._matrix(fit.terms)])[0]
            whole = roots * candidates
            rest = whole - basis @ (basis.T @ whole)
            norms = np.einsum("ij,ij->j", rest, rest)
            is_new = (norms > 1e-14 * np.einsum("ij,ij->j", whole, whole)) & (
                fit.size + sizes <= self._gp.max_size
            )
            if not is_new.any():
                return
            scores = residuals @ rest
            gains = np.where(is_new, scores**2 / (2 * norms + 1e-300) - prices, -np.inf)
            fit = self._fit([*fit.terms, terms[int(gains.argmax())]])
            shortest, n_stalled = (
                (fit.length, 0) if fit.length < shortest else (shortest, n_stalled + 1)
            )
            yield fit

    def _standardised(self, values: Floats) -> tuple[Floats, Floats]:
        """A column of the rows' root weights for the next step, and residuals of variance 1."""
        if self._table.classes:
            p = probability(values)
            roots = np.sqrt(self._weights * (p * (1 - p) + 1e-9))
            return roots[:, None], self._weights * (self._y - p) / roots
        residuals = np.sqrt(self._weights) * (self._y - values)
        return np.sqrt(self._weights)[:, None], residuals / (residuals.std() or 1.0)

    def _pruned(self, fit: _Fit) -> _Fit:
        """Without the terms that later ones made needless."""
        for term in fit.terms:
            fit = min(fit, self._fit([other for other in fit.terms if other != term]), key=_length)
        return fit

    def _fit(self, terms: list[Term]) -> _Fit:
        design = self._matrix(terms)
        intercept, weights = self._regression(design, self._y, self._weights)
        values = intercept + design @ weights
        if self._table.classes:
            loss = log_loss(values, self._y, self._weights)
        else:
            loss = math.log(self._weights @ (self._y - values) ** 2 + 1e-300) / 2
        misfit = len(self._y) * loss
        return _Fit(terms, values, misfit, misfit + sum(map(self._price, terms)))

    def _regression(self, design: Floats, y: Floats, weights: Floats) -> tuple[float, Floats]:
        if self._table.classes:
            return LeastSquares(design, weights, _RIDGE).logistic_coefficients(y)
        return LeastSquares(design, weights).coefficients(y)

    def _price(self, term: Term) -> float:
        worth = _WORTH_OF_A_NODE[bool(self._table.classes)]
        return term.price + worth * len(self._y) * (len(term.nodes) + _NODES_A_WEIGHT)

    def _matrix(self, terms: list[Term]) -> Floats:
        return np.reshape([self._values[term] for term in terms], (len(terms), len(self._y))).T

    def _tree(self, fit: _Fit) -> Tree:
        """In the data's own units, and from more rows."""
        rows = self._all_rows[:_MOST_ROWS_REFITTED]
        terms = sorted(fit.terms, key=lambda term: (len(term.nodes), term.nodes))
        X = self._table.X[rows]
        columns = [evaluated(tree_of(term.nodes), X) for term in terms]
        design = np.reshape(columns, (len(terms), len(rows))).T
        is_finite = np.isfinite(design).all(axis=1)
        rows, design = rows[is_finite], design[is_finite]
        y, weights = self._table.y[rows], self._table.row_weights[rows]
        intercept, slopes = self._regression(design, y, weights)
        values = intercept + design @ slopes
        allowed = _ROUNDING * (1 if self._table.classes else np.std(y - values))
        for digits in range(3, 18):
            short = np.array([float(f"{each:.{digits}g}") for each in (intercept, *slopes)])
            if np.abs(short[0] + design @ short[1:] - values).max() <= allowed:
                break
        return weighted_sum(short[0], short[1:], terms)


def _length(fit: _Fit) -> float:
    return fit.length
