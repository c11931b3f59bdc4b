"""From all that the searches found to the run's model and its front.

The model is the formula with the shortest description: its own price, plus the negative
log-likelihood of the targets. All is in nats.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from roids.data.split import Dataset, frozen_generator
from roids.expression import operators
from roids.expression.algebra.signs import with_fewest_signs
from roids.expression.trees import Forest, Tree, forest_of
from roids.search.evolution.archive import unbeaten
from roids.search.fitting.linear import linear_formulas
from roids.search.fitting.noise import Floats, Targets, likeliest, robust_sigma
from roids.search.fitting.poles import has_pole, probes
from roids.search.fitting.rows import root_weights, some_rows
from roids.search.fitting.tidying import fitted_constants, tidied, with_fewest_digits
from roids.search.robust.settings import ARITHMETIC, RobustSettings
from roids.search.sums import constants

_PRICE_OF_ARITHMETIC, _PRICE_OF_A_FUNCTION, _PRICE_OF_A_CONSTANT = 0.2, 1.5, 0.7
# For each row: a pole between the data's rows, or only where the next rows could be.
_PRICE_OF_A_POLE, _PRICE_OF_A_NEAR_POLE = 0.3, 0.1
_TIDIED = 3
_ROUGH, _NOISY = 0.03, 0.3  # σ, as a share of each target or of their spread.
_SIZE_OF_A_LAW, _LONGEST_LAW, _WEIGHT_WITHOUT_A_LAW = 20, 40, 4
_FAR = 5  # In σ.
# On noisy data some curve of thousands beats the line by luck. So these nodes cost this much more.
_LUCKY_NODES, _PRICE_OF_LUCK = (5, 20), 0.9
_LEAST_TRUST, _EXACT = 0.02, 1e-6
_LEAST_GAIN_ON_THE_FRONT = 1.0


@dataclass(frozen=True)
class _Entry:
    tree: Tree
    origin: str  # "law", "linear" or "terms".
    misfit: float = math.inf
    price: float = math.inf

    @property
    def length(self) -> float:
        return self.misfit + self.price


class ModelSelector:
    def __init__(self, data: Dataset, settings: RobustSettings) -> None:
        self._data, self._gp, table = data, settings.gp, data.table
        self._seen = np.concatenate([data.train, data.validation])
        rows = some_rows(self._seen, constants.MOST_ROWS_WATCHED, settings.seed)
        self._columns = np.ascontiguousarray(table.X[rows].T)
        self._absolute = Targets(table.y[rows], root_weights(table, rows))
        self._probes = probes(self._columns, frozen_generator("probes", 0))
        self._views = [self._absolute]
        # Where the squared errors count too: the rows that are no outliers, and about how many of
        # them have targets large enough to matter.
        self._is_sound, self._n_large = np.ones(len(rows), np.bool_), 0.0
        self._relative_error, self._is_noisy = 0.0, False

    @np.errstate(all="ignore")
    def choose(self, laws: list[Tree], sums: list[tuple[Tree, Tree]]) -> tuple[Forest, Forest]:
        """The model and the front.

        Each of `sums` is fitted to the training rows, and then to the validation rows too. It is
        judged by the first fit, which shows if it was overfitted, and delivered with the second.
        """
        lines = linear_formulas(self._columns, self._absolute, self._gp.max_size)
        found = [
            *((_Entry(tree, "law"), tree) for tree in laws),
            *((_Entry(tree, "linear"), tree) for tree in lines),
            *((_Entry(last, "terms"), first) for first, last in sums),
        ]
        found = [pair for pair in found if self._gp.allows(pair[0].tree)]
        self._set_views([*laws[:1], lines[-1], *(first for first, _ in sums[-1:])])
        entries = sorted((self._judged(*pair) for pair in found), key=_length)
        is_long = len(entries[0].tree.ops) > _SIZE_OF_A_LAW
        if self._relative_error > (_ROUGH if is_long else _NOISY):
            # No law was found. What is left is to predict well, by the usual measure.
            self._views = [self._absolute]
            self._n_large = min(_WEIGHT_WITHOUT_A_LAW * self._n_large, len(self._is_sound))
            entries = sorted((self._judged(*pair) for pair in found), key=_length)
        elif sums and entries[0].origin == "law" and len(entries[0].tree.ops) > _LONGEST_LAW:
            self._count_hard_rows(entries[0].tree, sums[-1][0])
            entries = sorted((self._judged(*pair) for pair in found), key=_length)
        for place, entry in enumerate(entries[:_TIDIED]):
            if entry.origin != "terms" and entry.length < math.inf:
                entries[place] = self._judged(replace(entry, tree=self._tidied(entry)))
        entries = sorted((entry for entry in entries if entry.length < math.inf), key=_length)
        for best in entries:
            tree = self._shortened(self._tidied(best) if best.origin == "terms" else best.tree)
            if self._gp.allows(tree) and self._is_finite(tree):
                others = [entry for entry in entries if entry is not best]
                return forest_of([tree]), self._front([replace(best, tree=tree), *others])
        return forest_of([]), forest_of([])

    def _set_views(self, trees: list[Tree]) -> None:
        """Where errors seem to grow with the target, a formula is judged both ways.

        A relative fit alone could be far off on the largest targets, which users' own measures of
        error weigh most.
        """
        predictions = [tree.evaluate(self._columns) for tree in trees]
        pairs = [(self._noise(each), each) for each in predictions]
        own, predicted = min(pairs, key=lambda pair: pair[0].likelihood(pair[1]).misfit)
        self._is_noisy = own.likelihood(predicted).sigma > _NOISY * own.spread
        is_doubtful = own.kind == "relative" and self._gp.noise == "auto"
        self._views = [own, self._absolute] if is_doubtful else [own]
        if is_doubtful:
            likelihood = own.likelihood(predicted)
            self._is_sound, self._relative_error = likelihood.trust > _LEAST_TRUST, likelihood.sigma
            sizes = np.abs(own.y[self._is_sound])
            shares = (sizes / sizes.max(initial=1e-300)) ** 2
            self._n_large = float(shares.sum() ** 2 / max((shares**2).sum(), 1))

    def _count_hard_rows(self, law: Tree, terms: Tree) -> None:
        """A long law may lead only by taking the rows that it can't fit for outliers.

        So squared errors count too, except where it and the sum agree better with each other than
        either does with the target.
        """
        first, second = (self._absolute.residuals(t.evaluate(self._columns)) for t in (law, terms))
        least = np.minimum(np.abs(first), np.abs(second))
        is_sound = least <= np.maximum(_FAR * robust_sigma(least), np.abs(first - second))
        if self._views[0].kind == "absolute":
            self._is_sound, self._n_large = is_sound, len(is_sound)
        else:
            self._is_sound |= is_sound
            self._n_large = min(_WEIGHT_WITHOUT_A_LAW * self._n_large, len(is_sound))

    def _noise(self, predicted: Floats) -> Targets:
        return likeliest(predicted, self._absolute.y, self._absolute.root_weights, self._gp.noise)

    def _judged(self, entry: _Entry, tree: Tree | None = None) -> _Entry:
        predicted = (tree or entry.tree).evaluate(self._columns)
        n_rows, n_fitted = len(predicted), len(fitted_constants(entry.tree))
        if not np.isfinite(predicted).all() or n_fitted >= n_rows - 1:
            return _Entry(entry.tree, entry.origin)
        likelihoods = [view.likelihood(predicted) for view in self._views]
        misfit = sum(likelihood.misfit for likelihood in likelihoods) / len(likelihoods)
        if self._n_large:
            residuals = self._absolute.residuals(predicted)[self._is_sound] / self._absolute.unit
            misfit += self._n_large / 2 * math.log(np.mean(residuals**2) + _EXACT**2)
        if has_pole(entry.tree, self._columns):
            misfit += _PRICE_OF_A_POLE * n_rows
        elif has_pole(entry.tree, self._probes):
            misfit += _PRICE_OF_A_NEAR_POLE * n_rows
        # A constant costs the digits that it needs, and more where rows are few (as in AICc).
        digits = max(0.0, math.log(self._views[0].spread / likelihoods[0].sigma) - 1)
        price = n_fitted * (digits + 1 + (n_fitted + 1) / (n_rows - n_fitted - 1))
        return replace(entry, misfit=misfit, price=price + self._price_of_shape(entry))

    def _price_of_shape(self, entry: _Entry) -> float:
        (n_features, n_rows), ops = self._columns.shape, entry.tree.ops
        n_variables = int(np.count_nonzero(ops == operators.VARIABLE))
        if entry.origin == "linear":  # Not the luckiest of thousands tried: only its columns count.
            return math.log(math.comb(n_features, n_variables) * (1 + n_variables))
        n_constants = np.count_nonzero(ops == operators.CONSTANT)
        n_plain = np.count_nonzero(np.isin(ops, ARITHMETIC))
        fewest, most = _LUCKY_NODES
        return float(
            self._is_noisy * _PRICE_OF_LUCK * (min(max(len(ops), fewest), most) - fewest)
            + n_variables * math.log(1 + n_features)
            + n_constants * _PRICE_OF_A_CONSTANT
            + n_plain * _PRICE_OF_ARITHMETIC
            + (len(ops) - n_variables - n_constants - n_plain) * _PRICE_OF_A_FUNCTION
            + max(len(ops), 2 * len(ops) - constants.SHORT_SIZE)
            * n_rows
            * constants.WORTH_OF_A_NODE
        )

    def _tidied(self, entry: _Entry) -> Tree:
        # A sum of terms was fitted to more rows than are here, and under a milder loss.
        if entry.origin == "terms":
            return tidied(entry.tree, self._columns, self._absolute, may_refit=False)
        return tidied(entry.tree, self._columns, self._noise(entry.tree.evaluate(self._columns)))

    def _shortened(self, tree: Tree) -> Tree:
        return with_fewest_digits(tree, self._columns, self._views)

    def _front(self, entries: list[_Entry]) -> Forest:
        """The model comes first in `entries`, and is on the front whatever the others are."""
        sizes = np.array([len(entry.tree.ops) for entry in entries])
        misfits = np.array([entry.misfit for entry in entries])
        trees, to_beat = [], math.inf
        for place in unbeaten(sizes, misfits).tolist():
            if misfits[place] < to_beat and sizes[place] != sizes[0]:
                trees.append(self._shortened(with_fewest_signs(entries[place].tree)))
            to_beat = min(to_beat, misfits[place] - _LEAST_GAIN_ON_THE_FRONT)
        return forest_of([tree for tree in trees if len(tree.ops) <= self._gp.max_size])

    def _is_finite(self, tree: Tree) -> bool:
        """Also on the rows that were not judged."""
        X, n_at_once = self._data.table.X, constants.MOST_ROWS_REFITTED
        blocks = (self._seen[at : at + n_at_once] for at in range(0, len(self._seen), n_at_once))
        return all(np.isfinite(tree.evaluate(X[rows].T)).all() for rows in blocks)


def _length(entry: _Entry) -> float:
    return entry.length
