"""A preset's search, where its own choice of a model does not serve.

A yes/no target needs the likelihood of its labels. And in a noisy table of categories, a fit that
passes over outliers also passes over rare labels and the long tail of prices or wages, and so
errors the mean.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from roids.data.split import Dataset
from roids.expression.prediction import evaluated
from roids.expression.trees import Tree, forest_of
from roids.search.checkpoint import Checkpoint, forest_arrays, forest_in
from roids.search.fitting.noise import sigma_of
from roids.search.history import GenerationRecord
from roids.search.reweighing.choice import Chooser
from roids.search.reweighing.guide import guided
from roids.search.settings import RunSettings

_BEST, _FRONT = "proposed_best", "proposed_front"
# In the target's standard deviations: the residuals' σ from which a table is noisy, and the
# residual from which a row is an error and no part of a tail. It must also be so many of those σ.
_NOISY, _GROSS, _GROSS_SIGMAS = 0.15, 2.0, 4.5
_LEAST_ROWS = 30
_LEAST_GAIN = 0.01  # Of the squared error, for a formula that is no shorter.


class ReweighedSearch:
    """While it is open, the checkpoint's formulas are the inner search's own."""

    def __init__(
        self,
        data: Dataset,
        settings: RunSettings,
        state: Checkpoint,
        inner: Callable[[Dataset, RunSettings, Checkpoint], Any],
    ) -> None:
        self._data, self._gp, self._state = data, settings.gp, state
        if kept := {k: state.search.pop(k) for k in list(state.search) if k.startswith("proposed")}:
            state.best, state.front = forest_in(kept, _BEST), forest_in(kept, _FRONT)
        self._inner = inner(guided(data) if data.table.classes else data, settings, state)

    def step(self) -> GenerationRecord:
        record: GenerationRecord = self._inner.step()
        return record

    def save(self, finished: bool) -> None:
        state, data = self._state, self._data
        self._inner.save(finished)
        if state.search:
            state.search |= forest_arrays(state.best, _BEST) | forest_arrays(state.front, _FRONT)
        found = [*state.best.trees(), *state.front.trees()]
        if data.table.classes:
            best, state.front = Chooser(data.table, data.fitted, self._gp).choose(found)
            state.best = forest_of([best])
        elif len(state.best.sizes) and (better := self._for_the_mean(found)):
            state.best, state.front = forest_of([better]), forest_of(found)

    @np.errstate(all="ignore")
    def _for_the_mean(self, found: list[Tree]) -> Tree | None:
        """What least squares makes of the terms, if the table is noisy and that is better."""
        table, rows = self._data.table, self._data.fitted
        y, errors = table.y[rows], np.abs(evaluated(found[0], table.X[rows]) - table.y[rows])
        is_usual = errors <= _GROSS_SIGMAS * (sigma := sigma_of(errors))
        spread = float(y[is_usual].std())
        if len(rows) < _LEAST_ROWS or not 0 < _NOISY * spread < sigma:
            return None
        rows = rows[is_usual | (errors < _GROSS * spread)]
        # Not the front's terms: those that the search refused may be wild between the rows.
        best, _ = Chooser(table, rows, self._gp).choose(found[:1])
        X, y, weights = table.X[rows], table.y[rows], table.row_weights[rows]
        new, old = (weights @ (evaluated(tree, X) - y) ** 2 for tree in (best, found[0]))
        is_shorter = len(best.ops) < len(found[0].ops)
        return best if np.isfinite(new) and (is_shorter or new < (1 - _LEAST_GAIN) * old) else None
