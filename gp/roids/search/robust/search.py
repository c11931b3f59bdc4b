"""The `robust` preset: who proposes candidates in a run.

The user's own form stands alone. Otherwise the standard forms are fitted first. If one of them
leaves only noise on a small table, that is all, and no kernel is loaded. If not, the searches run.
"""

import numpy as np

from roids.data.split import Dataset
from roids.search.checkpoint import Checkpoint, FittedForm
from roids.search.evolution.guide import guided
from roids.search.forms.own import OwnForm
from roids.search.forms.standard import SMALL_TABLE, smoothness, standard_forms
from roids.search.history import GenerationRecord, finite_or_none
from roids.search.judging.judge import Candidate, Judge
from roids.search.robust.settings import RobustSettings

_PRECISE = 0.004  # Of the targets' deviation. Under this σ, a few rows can still show a finer law.
_MOST_SMOOTHNESS = 1.5  # Of residuals that are noise, in standard errors.


class RobustSearch:
    def __init__(self, data: Dataset, settings: RobustSettings, state: Checkpoint) -> None:
        self._data, self._state, gp = data, state, settings.gp
        with np.errstate(all="ignore"):
            if state.proposed is None:
                own = None if gp.formula is None else OwnForm(data, gp, gp.formula, gp.bounds)
                found = [own.fitted()] if own else standard_forms(data, gp)
                state.proposed = [FittedForm(e.tree, e.form, e.price) for e in found if e.form]
            self._forms = [Candidate(e.tree, "form", e.price, e.form) for e in state.proposed]
            # Whoever asks for generations, seconds or a way of sampling wants a search.
            is_optional = gp.stop_when_found and not gp.min_seconds and not state.search
            is_optional = is_optional and settings.sampling.method in ("none", "rds")
            is_spared = gp.formula is not None or (
                is_optional and self._leaves_noise(Judge(data, gp))
            )
        self._searches = None
        if not is_spared:
            from roids.search.robust.side_by_side import SideBySide

            self._searches = SideBySide(guided(data.averaged), settings, state)

    def step(self) -> GenerationRecord:
        if self._searches:
            return self._searches.step()
        progress = self._state.progress
        progress.generation, progress.is_settled = 1, True
        tree, table = self._forms[0].tree, self._data.table
        with np.errstate(all="ignore"):
            squares = (tree.evaluate(table.X.T) - table.y) ** 2
        train, validation = (
            finite_or_none(squares[r].mean()) for r in (self._data.train, self._data.validation)
        )
        return GenerationRecord(0, train, validation, len(tree.ops))

    def save(self, finished: bool) -> list[Candidate]:
        return self._forms + (self._searches.save(finished) if self._searches else [])

    def _leaves_noise(self, judge: Judge) -> bool:
        """A form that can't bend at an end takes the first or the last row for an outlier."""
        inputs, seen = self._data.encoding.inputs, judge.seen
        labelled = {each.column for each in inputs if each.form == "label"}
        others = [at for at, each in enumerate(inputs) if each.column not in labelled]
        if not self._forms or len(others) != 1 or seen.n_conditions >= SMALL_TABLE:
            return False
        best, along = judge.judged(self._forms[0]), seen.columns[others[0]]
        residuals = best.noise.residuals(best.values)
        ranks = np.argsort(np.argsort(residuals))
        is_noise = smoothness(ranks, along) < _MOST_SMOOTHNESS / len(ranks) ** 0.5
        is_precise = np.median(np.abs(residuals)) < _PRECISE * best.noise.deviation
        keeps_ends = best.own.kept[[along.argmin(), along.argmax()]].all()
        return bool(is_noise and not is_precise and keeps_ends)
