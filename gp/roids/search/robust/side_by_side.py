"""The law finder and the search for sums, side by side.

Each generation is one of the search for sums, and an allowance of work for the law finder. That is
generous while a law explains the data as well as any sum of terms, and small otherwise.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset, some_rows
from roids.data.table import Indices
from roids.search.checkpoint import Checkpoint
from roids.search.fitting.noise import Noise, robust_sigma, tied
from roids.search.fitting.observations import Observations
from roids.search.history import GenerationRecord, finite_or_none
from roids.search.judging.judge import Candidate
from roids.search.laws import polishing
from roids.search.laws import search as laws
from roids.search.robust import schedule
from roids.search.robust.settings import RobustSettings
from roids.search.sums.constants import MOST_ROWS_WATCHED
from roids.search.sums.search import SumSearch


class _Measured(NamedTuple):
    law: polishing.Candidate
    noise: Noise  # The likeliest for its errors.
    sigma: float
    validation_mse: float | None


class _Comparison(NamedTuple):
    law_leads: bool
    is_precise: bool
    is_very_precise: bool


class SideBySide:
    def __init__(self, data: Dataset, settings: RobustSettings, state: Checkpoint) -> None:
        self._data, self._settings, self._state = data, settings, state
        gp, seed, seen = settings.gp, settings.seed, np.concatenate([data.train, data.validation])
        self._sums = SumSearch(data, settings, state)
        self._rows = some_rows(_with_fewer_ties(seen, data.table.y, seed), laws.MOST_ROWS, seed)
        self._laws = laws.LawSearch(
            data.table, self._rows, seed, gp.primitives, gp.nesting_limit, gp.noise, state.search
        )
        self._laws.work(0, state.progress)
        self._seen = Observations(data, self._rows, gp.noise)
        self._cases = self._sums.cases(self._rows)
        is_brief = gp.stop_when_found and not gp.min_seconds
        self._is_small = is_brief and len(seen) < schedule.SMALL_TABLE
        self._latest: _Measured | None = None
        self._now = self._compared()

    def step(self) -> GenerationRecord:
        progress = self._state.progress
        before = self._laws.spent_at_gain
        self._laws.work(self._allowance(), progress)
        record = self._sums.step()
        self._now = self._compared()
        if self._is_small:
            if self._laws.spent_at_gain > before or not progress.generations_needed:
                progress.generations_needed = 2 * progress.generation
            if not self._now.law_leads:
                least = schedule.SMALL_GENERATIONS
                progress.generations_needed = max(progress.generations_needed, least)
        progress.is_settled = self._settings.gp.stop_when_found and self._is_settled()
        if not self._now.law_leads:
            return record
        return replace(record, validation_mse=self._measured().validation_mse)

    def save(self, finished: bool) -> list[Candidate]:
        """Also a finished run keeps its state, so that another can go on from it."""
        sums = self._sums.finalists(finished)
        self._state.search |= self._laws.arrays()
        return [
            *(Candidate(tree, "law") for tree in self._laws.finalists()),
            *(Candidate(last, "sum", judged_by=first) for first, last in sums),
        ]

    def _is_settled(self) -> bool:
        generation, laws, now = self._state.progress.generation, self._laws, self._now
        if self._is_small and not now.is_very_precise:
            patience = max(schedule.SMALL_PATIENCE, laws.spent_at_gain) * (
                now.is_precise and now.law_leads
            )
            has_waited = laws.spent - laws.spent_at_gain >= patience
            return bool(generation >= schedule.SMALL_GENERATIONS and has_waited)
        least = schedule.LEAST_GENERATIONS[now.is_precise and laws.is_short]
        return bool(
            now.law_leads
            and (laws.is_settled or laws.spent >= schedule.MOST_WORK)
            and (laws.best.is_exact or generation >= least)
        )

    def _allowance(self) -> float:
        generation = self._state.progress.generation
        if self._laws.best.is_exact and self._laws.is_settled:
            return 0
        if self._is_small and not self._now.is_very_precise:
            if generation < schedule.SMALL_OPENING:
                return schedule.OPENING_WORK
            return schedule.MIDDLE_WORK if self._now.is_precise else schedule.SIDE_WORK
        if generation < schedule.OPENING_GENERATIONS:
            return schedule.OPENING_WORK
        if generation < schedule.GENERATIONS and self._laws.spent >= schedule.MOST_WORK:
            return 0
        # On noisy data the sums go first, so that a run that is cut short has had them.
        is_late = generation >= schedule.LEAST_GENERATIONS[False]
        is_promising = is_late + self._now.law_leads + self._now.is_precise >= 2
        if not is_promising:
            return schedule.SIDE_WORK
        is_likely = self._now.is_precise and (is_late or self._laws.is_short)
        return schedule.FULL_WORK if is_likely else schedule.MIDDLE_WORK

    @np.errstate(all="ignore")
    def _compared(self) -> _Comparison:
        law = self._measured()
        sums = robust_sigma(law.noise.residuals(self._sums.predictions(self._cases)))
        own = law.sigma <= schedule.LAW_MARGIN * sums
        share = float(min(law.sigma, sums) / law.noise.spread)
        return _Comparison(bool(own), share < schedule.PRECISE, share < schedule.VERY_PRECISE)

    def _measured(self) -> _Measured:
        best, table = self._laws.best, self._data.table
        if self._latest is None or self._latest.law is not best:
            tree, watched = self._laws.tree(best), self._data.validation[:MOST_ROWS_WATCHED]
            values = tree.evaluate(self._seen.columns)
            with np.errstate(all="ignore"):
                noise = self._seen.likeliest(values, 0)
                mse = float(np.mean((tree.evaluate(table.X[watched].T) - table.y[watched]) ** 2))
                sigma = robust_sigma(noise.residuals(values))
            self._latest = _Measured(best, noise, sigma, finite_or_none(mse))
        return self._latest


def _with_fewer_ties(rows: Indices, y: Floats, seed: int | str) -> Indices:
    """Where most targets are equal, that constant would pass for a law with many outliers."""
    is_tied = tied(y[rows])
    others = rows[~is_tied]
    return np.concatenate([others, some_rows(rows[is_tied], len(others), seed)])
