"""Forms as a part of a run: the user's own in place of a search, or the standard ones beside it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from roids.data.split import Dataset
from roids.data.table import Indices
from roids.expression.operators import CONSTANT, VARIABLE
from roids.expression.trees import Tree, forest_of
from roids.search.checkpoint import Checkpoint, FittedForm
from roids.search.fitting.noise import Floats
from roids.search.fitting.tidying import fitted_constants
from roids.search.forms.evidence import observed
from roids.search.forms.own import fit_own
from roids.search.forms.plausibility import price_of_features
from roids.search.forms.standard import StandardForms
from roids.search.history import GenerationRecord, finite_or_none
from roids.search.robust.settings import RobustSettings

_MOST_ROWS_TRIED, _MOST_ROWS = 256, 4096
_SMALL_TABLE = 200
_LEAST_SMOOTHNESS = {True: 0.4, False: 0.97}  # Of one of several columns, by whether it is small.
# What the search composes is the luckiest of thousands. So it pays, in nats, for being no standard
# form, for each node, and for each constant that happened to lie near a number such as π/3.
_PRICE_OF_LUCK, _PRICE_OF_A_NODE, _PRICE_OF_A_ROUND_NUMBER = 2.0, 0.8, 3.0
_PRICE_OF_A_NODE_ELSEWHERE = 0.1  # In a formula that uses further columns.
# Real measurements stray a little from any law. To follow that is worth no loss of meaning.
_LEAST_GAIN_A_ROW, _MOST_ROWS_CHARGED = 0.15, 30
_PRECISE = 0.004  # Of the targets' deviation. Under this σ, a few rows can still show a finer law.
_MOST_SMOOTHNESS = 1.5  # Of residuals that are noise, in standard errors.


class OwnForm:
    """`gp.formula`, fitted in a single generation."""

    def __init__(self, data: Dataset, settings: RobustSettings, state: Checkpoint) -> None:
        self._data, self._gp, self._state = data, settings.gp, state

    def step(self) -> GenerationRecord:
        state, data = self._state, self._data
        tree, form = fit_own(self._gp.formula or "", data, self._gp.noise)
        state.forms, state.best = [FittedForm(tree, form, 0.0)], forest_of([tree])
        return _settled_on(tree, data, state)

    def save(self, finished: bool) -> None:
        """The step has saved all."""


class WithStandardForms:
    """A search whose formula must beat the standard forms by more than its own luck."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        data: Dataset,
        settings: RobustSettings,
        state: Checkpoint,
        inner: Callable[[Dataset, RobustSettings, Checkpoint], Any],
    ) -> None:
        self._gp, self._state = settings.gp, state
        self._seen = seen = observed(data, data.fitted, _MOST_ROWS, settings.gp.noise)
        self._is_small = seen.n_conditions < _SMALL_TABLE
        if state.forms is None:
            state.forms = []
            if (column := self._leading_column(data)) is not None:
                some = observed(data, data.fitted, _MOST_ROWS_TRIED, settings.gp.noise)
                forms = StandardForms(some, seen, data.encoding, column)
                state.forms = [FittedForm(*each) for each in forms.ranked(self._gp.allows)]
            state.forms = [
                each for each in state.forms if _mse(each.tree, data, data.fitted) is not None
            ]
        self._forms = state.forms
        gp, self._data = settings.gp, data
        # Whoever asks for generations, seconds or a way of sampling wants a search.
        is_optional = gp.stop_when_found and not gp.min_seconds and not state.search
        is_optional = is_optional and settings.sampling.method in ("none", "rds")
        # A fold has one generation if its run chose a standard form.
        is_spared = is_optional and self._is_small and bool(self._forms)
        is_spared = is_spared and (gp.generations == 1 or self._leaves_noise())
        self._inner = None if is_spared else inner(data, settings, state)

    def step(self) -> GenerationRecord:
        if self._inner is None:
            return _settled_on(self._forms[0].tree, self._data, self._state)
        record: GenerationRecord = self._inner.step()
        return record

    @np.errstate(all="ignore")
    def save(self, finished: bool) -> None:
        state = self._state
        if self._inner:
            self._inner.save(finished)
        if not self._forms:
            return
        own, front = ([*each.trees()] * bool(self._inner) for each in (state.best, state.front))
        is_a_curve = self._is_small and len(self._seen.columns) == 1
        composed = [(self._length(tree), tree) for tree in own + front * is_a_curve]
        standard = self._forms[0]
        _, best = min([(standard.length, standard.tree), *composed], key=lambda pair: pair[0])
        if finished and best is standard.tree and self._is_small and self._gp.stop_when_found:
            state.progress.generations_needed = 1
        state.best = forest_of([best])
        state.front = forest_of(self._front([*front, *own], [e.tree for e in self._forms], best))

    def _length(self, tree: Tree) -> float:
        seen, standard, n_fitted = self._seen, self._forms[0], len(fitted_constants(tree))
        length, noise = seen.best_evidence(tree.evaluate(seen.columns), n_fitted)
        length += price_of_features(tree, seen.columns, seen.noises[noise])
        is_simpler = n_fitted < len(standard.form.constants) and len(tree.ops) <= len(
            standard.tree.ops
        )
        if is_simpler and self._is_precise():  # Such as the standard form with a round exponent.
            return length + _PRICE_OF_A_ROUND_NUMBER
        if others := _inputs_of(tree) - _inputs_of(standard.tree):
            # The standard form had its pick of the columns too, and leaves these unexplained.
            which = (len(others) - 1) * math.log(len(seen.columns))
            return length + which + _PRICE_OF_A_NODE_ELSEWHERE * len(tree.ops)
        numbers = np.abs(tree.values[tree.ops == CONSTANT])
        n_snapped = int(np.isin(numbers, (0.5, 1, 2, 3), invert=True).sum()) - n_fitted
        length += _PRICE_OF_A_ROUND_NUMBER * n_snapped + _PRICE_OF_A_NODE * len(tree.ops)
        return length + _PRICE_OF_LUCK + _LEAST_GAIN_A_ROW * min(len(seen.y), _MOST_ROWS_CHARGED)

    def _front(self, composed: list[Tree], standard: list[Tree], best: Tree) -> list[Tree]:
        """Those that fit better than all smaller ones. Of equals, a standard form stays."""
        seen, front, to_beat = self._seen, [], np.inf
        misfits = [
            (len(tree.ops), seen.best_evidence(tree.evaluate(seen.columns), 0).length - bonus, tree)
            for trees, bonus in ((composed, 0), (standard, 1))
            for tree in trees
        ]
        for size, misfit, tree in sorted(misfits, key=lambda each: each[:2]):
            if misfit < to_beat and size != len(best.ops):
                front.append(tree)
            to_beat = min(to_beat, misfit)
        return front

    def _leading_column(self, data: Dataset) -> int | None:
        """The input of numbers along which the target runs most smoothly."""
        columns, ranks = self._seen.columns, np.argsort(np.argsort(self._seen.y))
        numbers = [at for at, each in enumerate(data.encoding.inputs) if each.form == "value"]
        scores = {
            at: _smoothness(ranks, columns[at]) for at in numbers if len(set(columns[at])) > 2
        }
        if not scores or not np.ptp(self._seen.y):
            return None
        best = max(scores, key=scores.__getitem__)
        return (
            best if len(scores) == 1 or scores[best] > _LEAST_SMOOTHNESS[self._is_small] else None
        )

    def _leaves_noise(self) -> bool:
        """Whether the best form's residuals show no pattern, along the only column of numbers."""
        n_numbers = sum(each.form == "value" for each in self._data.encoding.inputs)
        ranks = np.argsort(np.argsort(self._residuals()))
        most = _MOST_SMOOTHNESS / np.sqrt(len(ranks))
        is_noise = all(_smoothness(ranks, column) < most for column in self._seen.columns)
        return n_numbers == 1 and is_noise and not (self._is_precise() or self._misses_an_end())

    def _misses_an_end(self) -> bool:
        """A form that can't bend there takes the first or the last row for an outlier."""
        seen, best = self._seen, self._forms[0]
        noise = [each.kind for each in seen.noises].index(best.form.noise)
        is_far = seen.outliers(best.tree.evaluate(seen.columns), noise)
        along = seen.columns[int(min(_inputs_of(best.tree), default=0))]
        return bool(is_far[[along.argmin(), along.argmax()]].any())

    def _is_precise(self) -> bool:
        return bool(np.median(np.abs(self._residuals())) < _PRECISE)

    def _residuals(self) -> Floats:
        """The best form's, in units of the targets' deviation."""
        seen, best = self._seen, self._forms[0]
        noise = next(each for each in seen.noises if each.kind == best.form.noise)
        return noise.residuals(best.tree.evaluate(seen.columns)) / noise.unit / noise.deviation


def _settled_on(tree: Tree, data: Dataset, state: Checkpoint) -> GenerationRecord:
    progress = state.progress
    progress.generation, progress.generations_needed, progress.is_settled = 1, 1, True
    train, validation = (_mse(tree, data, rows) for rows in (data.train, data.validation))
    return GenerationRecord(0, train, validation, len(tree.ops))


def _inputs_of(tree: Tree) -> set[float]:
    return set(tree.values[tree.ops == VARIABLE].tolist())


def _smoothness(values: Indices, x: Floats) -> float:
    """By von Neumann's ratio: near 1 if neighbours along `x` are alike, and near 0 for noise."""
    steps = np.diff(values[np.argsort(x, kind="stable")])
    return float(1 - np.mean(steps**2) / (2 * np.var(values, ddof=1)))


@np.errstate(all="ignore")
def _mse(tree: Tree, data: Dataset, rows: Indices) -> float | None:
    residuals = tree.evaluate(data.table.X[rows].T) - data.table.y[rows]
    return finite_or_none(float(np.mean(residuals**2)))
