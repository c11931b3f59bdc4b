"""How the method moves on with what it is told and what is measured."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive import pacing
from roids.sampling.samplers.adaptive.drawing import NO_CASES, among, sweep
from roids.sampling.samplers.adaptive.losses import Floats, Losses
from roids.sampling.samplers.adaptive.observed import Observed
from roids.sampling.samplers.adaptive.pacing import Counters, Tally
from roids.sampling.samplers.adaptive.pool import Pool
from roids.sampling.samplers.adaptive.ranking import Results
from roids.sampling.samplers.adaptive.spreads import Spreads
from roids.sampling.samplers.adaptive.state import AdaptiveState
from roids.sampling.samplers.adaptive.subsets import Draw, drawn
from roids.sampling.samplers.base import Measurement, State
from roids.sampling.values.case_errors import CASES_ALIKE, SamplingWarning
from roids.streams import stream_for

_MOST_IGNORED_REQUESTS = 50  # Then the pool is too old to go by.
_ROUNDS_TO_A_PARDON = 4

_NOTHING_USABLE = SamplingWarning(
    "no_usable_errors",
    "Every member failed on every case or was left out, so the session has learnt nothing.",
)
_ALIKE = SamplingWarning(
    CASES_ALIKE,
    "Every measured value counts as solved, so subsets are random. With metric hamming, set "
    "solved_threshold to the worst value that solves a case.",
)


@dataclass(frozen=True)
class Adaptive(AdaptiveState):
    def ask(self, generation: int) -> Indices:
        return self._draw(generation).cases

    def tell(self, generation: int, cases: Indices, errors: Floats) -> Self:
        return self.restored(self.summary(generation, cases, errors))

    def summary(self, generation: int, cases: Indices, errors: Floats) -> State:
        # For a late generation this is not the draw that was served, but it has the same layout.
        draw = (self if len(cases) == self.size else self.with_size(len(cases)))._draw(generation)
        results = Results(errors, cases, self.settings, self.progress.top_score)
        step = (generation, draw.advance, self.n_cases, len(cases), *results.counts)
        state = {"step": np.array(step), "top_score": np.array(results.top_score)}
        if not self.progress.tells:
            state["negligible"] = np.array(results.negligible())
        # Members are ranked only if a measurement may be due.
        progress, tally = self._stepped(state)
        if self.goes_by_spread:
            is_due = errors.ndim == 1 and pacing.due_by_spread(tally, self.settings, self.n_cases)
        else:
            situation = (progress, self.pool, tally, self.settings, self.n_cases)
            is_due = pacing.due(*situation, results.n_members)
        if is_due:
            stream = stream_for("adaptive members", self.settings.seed, generation)
            state["candidates"] = results.candidates(stream)
        if self.goes_by_spread:
            state |= results.spreads()
        elif not self.pool.measurements and results.is_usable:
            swept = cases[len(cases) - len(draw.swept) :]
            state |= results.looks(swept, self.notes.is_pass_fail, progress.negligible)
        return state

    def restored(self, state: State) -> Self:
        if "format" in state:
            return self._restored(state)
        progress, tally = self._stepped(state)
        _, _, n_cases, size, _, _, is_usable = state["step"].tolist()
        pool, notes, excluded = self.pool, self.notes, self.excluded
        if pool.measurements and progress.ignored > _MOST_IGNORED_REQUESTS:
            pool, excluded = Pool(NO_CASES, scale=pool.scale), NO_CASES
        if "misses" in state:
            is_pass_fail = bool(state["is_graded"])
            notes = notes.seen(state["cases"], state["misses"], state["is_swept"], is_pass_fail)
            if progress.position // n_cases % _ROUNDS_TO_A_PARDON == 0 and len(excluded):
                notes = notes.pardoned(sweep(self.settings.seed, n_cases, progress.position, size))
            excluded = self._without_always(notes.wrong())
        return replace(
            self,
            progress=progress,
            pool=pool,
            notes=notes,
            spreads=self._spreads_after(state),
            excluded=excluded,
            tally=tally,
            warnings=() if is_usable else (_NOTHING_USABLE,),
        )

    @cached_property
    def request(self) -> Measurement | None:
        progress, pool, candidates = self.progress, self.pool, self.progress.candidates
        if self.goes_by_spread and len(candidates):
            size = pacing.due_by_spread(self.tally, self.settings, self.n_cases)
            cases = sweep(self.settings.seed, self.n_cases, progress.pooled, size)
            return Measurement(candidates, np.sort(cases)) if size else None
        situation = (progress, pool, self.tally, self.settings, self.n_cases)
        if not len(candidates) or not (n_members := pacing.due(*situation, len(candidates))):
            return None
        cases = pool.cases
        if size := pacing.new_pool(*situation):
            cases = np.sort(sweep(self.settings.seed, self.n_cases, progress.pooled, size))
        return Measurement(candidates[:n_members], cases)

    def measured(self, cases: Indices, errors: Floats) -> Self:
        misses = Losses.of(errors, self.settings, self.progress.top_score)
        tally = self.tally._replace(measured=self.tally.measured + misses.n_evaluated)
        progress = self.progress._replace(
            candidates=NO_CASES,
            top_score=misses.top_score,
            measurements=self.progress.measurements + 1,
            measured_at=self.progress.tells,
            told_then=self.tally.told,
        )
        usable = np.flatnonzero(~np.isnan(misses.values).all(axis=1))
        if not len(usable):
            return replace(self, tally=tally, progress=progress, warnings=(_NOTHING_USABLE,))
        if self.goes_by_spread:
            looks = Results(errors, cases, self.settings, self.progress.top_score).spreads()
            progress = progress._replace(pooled=progress.pooled + len(cases), ignored=0)
            return replace(self, tally=tally, progress=progress, spreads=self._spreads_after(looks))
        pool = self.pool
        if not np.array_equal(cases, pool.cases) or self.n_cases > progress.n_known:
            progress = progress._replace(pooled=progress.pooled + len(cases), drawn=0)
            pool = Pool(cases, scale=pool.scale)
        strata = None if self.strata is None else self.strata[cases]
        pool = pool.measured(misses, usable, strata, progress.negligible)
        wrong = cases[pool.is_wrong]
        if len(cases) < self.n_cases and self.pool.measurements:
            wrong = np.union1d(self.excluded[~among(self.excluded, cases)], wrong)
        is_alike = self.settings.metric == "hamming" and not pool.coordinates.any()
        return replace(
            self,
            tally=tally,
            progress=progress._replace(ignored=0, n_known=self.n_cases),
            pool=pool,
            notes=Observed(),
            excluded=self._without_always(wrong),
            warnings=(_ALIKE,) if is_alike and np.nanmin(errors) < np.nanmax(errors) else (),
        )

    def _spreads_after(self, state: State) -> Spreads:
        if "look" not in state:
            return self.spreads
        return self.spreads.seen(state["looked_at"], state["look"], bool(state["may_be_errors"]))

    def _stepped(self, state: State) -> tuple[Counters, Tally]:
        generation, advance, _, size, n_members, n_evaluated, _ = state["step"].tolist()
        old, is_new = self.progress, generation >= self.progress.next_generation
        progress = old._replace(
            next_generation=max(generation + 1, old.next_generation),
            position=old.position_at(generation, size) + advance if is_new else old.position,
            tells=old.tells + 1,
            members=old.members + n_members,
            drawn=old.drawn + size * is_new,
            latest_told=n_evaluated,
            ignored=old.ignored + bool(len(old.candidates)),
            top_score=float(state["top_score"]),
            negligible=float(state.get("negligible", old.negligible)),
            candidates=state.get("candidates", NO_CASES),
        )
        return progress, self.tally._replace(told=self.tally.told + n_evaluated)

    @cached_property
    def _latest_draw(self) -> dict[int, Draw]:
        return {}

    def _draw(self, generation: int) -> Draw:
        if (draw := self._latest_draw.get(generation)) is None:
            draw = drawn(self, generation)
            self._latest_draw.clear()
            self._latest_draw[generation] = draw
        return draw
