"""How the method moves on with what it is told and what is measured."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.case_errors import CASES_ALIKE, SamplingWarning
from roids.sampling.methods.adaptive import pacing
from roids.sampling.methods.adaptive.drawing import NO_CASES, among, sweep
from roids.sampling.methods.adaptive.hearing import Hearing
from roids.sampling.methods.adaptive.notes import Notes
from roids.sampling.methods.adaptive.pacing import Progress
from roids.sampling.methods.adaptive.pool import Pool
from roids.sampling.methods.adaptive.reading import Floats, Misses
from roids.sampling.methods.adaptive.state import Knowing
from roids.sampling.methods.adaptive.subsets import Draw, drawn
from roids.sampling.methods.base import Lesson
from roids.sampling.methods.listener import Measurement, Tally
from roids.sampling.order import Indices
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
class Adaptive(Knowing):
    def subset(self, generation: int) -> Indices:
        return self._draw(generation).cases

    def hear(self, generation: int, told: Floats) -> Lesson:
        draw = self._draw(generation)
        if told.ndim == 2:
            told = self._by_member(told, None, len(draw.cases), f"generation {generation}'s subset")
        heard = Hearing(told, draw.cases, self.settings, self.progress.top_score)
        step = (generation, draw.advance, self.n_cases, len(draw.cases), *heard.counts)
        lesson = {"step": np.array(step), "top_score": np.array(heard.top_score)}
        if not self.progress.tells:
            lesson["negligible"] = np.array(heard.negligible())
        # Members are ranked only if a measurement may be due.
        progress, tally = self._stepped(lesson)
        if pacing.due(progress, self.pool, tally, self.settings, self.n_cases, heard.n_members):
            stream = stream_for("adaptive members", self.settings.seed, generation)
            lesson["candidates"] = heard.candidates(stream)
        if not self.pool.measurements and heard.is_usable:
            lesson |= heard.looks(draw.swept, self.notes.is_graded, progress.negligible)
        return lesson

    def learn(self, lesson: Lesson) -> Self:
        if "format" in lesson:
            return self._restored(lesson)
        progress, tally = self._stepped(lesson)
        _, _, n_cases, size, _, _, is_usable = lesson["step"].tolist()
        pool, notes, excluded = self.pool, self.notes, self.excluded
        if pool.measurements and progress.ignored > _MOST_IGNORED_REQUESTS:
            pool, excluded = Pool(NO_CASES, scale=pool.scale), NO_CASES
        if "misses" in lesson:
            is_graded = bool(lesson["is_graded"])
            notes = notes.seen(lesson["cases"], lesson["misses"], lesson["is_swept"], is_graded)
            if progress.position // n_cases % _ROUNDS_TO_A_PARDON == 0 and len(excluded):
                notes = notes.pardoned(sweep(self.settings.seed, n_cases, progress.position, size))
            excluded = self._without_always(notes.wrong())
        return replace(
            self,
            progress=progress,
            pool=pool,
            notes=notes,
            excluded=excluded,
            tally=tally,
            warnings=() if is_usable else (_NOTHING_USABLE,),
        )

    @cached_property
    def request(self) -> Measurement | None:
        progress, pool, candidates = self.progress, self.pool, self.progress.candidates
        situation = (progress, pool, self.tally, self.settings, self.n_cases)
        if not len(candidates) or not (n_members := pacing.due(*situation, len(candidates))):
            return None
        cases = pool.cases
        if size := pacing.new_pool(*situation):
            cases = np.sort(sweep(self.settings.seed, self.n_cases, progress.pooled, size))
        return Measurement(candidates[:n_members], cases)

    def measured(self, errors: Floats) -> Self:
        assert self.request is not None
        members, cases = self.request
        matrix = self._by_member(errors, len(members), len(cases), "the measurement")
        misses = Misses.of(matrix, self.settings, self.progress.top_score)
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
        pool = self.pool
        if cases is not pool.cases:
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
            notes=Notes(),
            excluded=self._without_always(wrong),
            warnings=(_ALIKE,) if is_alike and np.nanmin(matrix) < np.nanmax(matrix) else (),
        )

    def _stepped(self, lesson: Lesson) -> tuple[Progress, Tally]:
        generation, advance, n_cases, size, n_members, n_evaluated, _ = lesson["step"].tolist()
        old, (told, measured, on_all_cases) = self.progress, self.tally
        progress = old._replace(
            next_generation=generation + 1,
            position=old.position_at(generation, size) + advance,
            tells=old.tells + 1,
            members=old.members + n_members,
            drawn=old.drawn + size,
            latest_told=n_evaluated,
            ignored=old.ignored + bool(len(old.candidates)),
            top_score=float(lesson["top_score"]),
            negligible=float(lesson.get("negligible", old.negligible)),
            candidates=lesson.get("candidates", NO_CASES),
        )
        return progress, Tally(told + n_evaluated, measured, on_all_cases + n_members * n_cases)

    def _by_member(self, sent: Floats, n_members: int | None, n_cases: int, what: str) -> Floats:
        is_transposed = self.settings.layout == "cases_by_individuals"
        matrix = np.ascontiguousarray(sent.T) if is_transposed else sent
        if matrix.shape != (n_members or len(matrix), n_cases):
            members = "" if n_members is None else f"{n_members} members and "
            raise InvalidInputError(
                "shape_mismatch",
                f"errors has {sent.shape[0]} rows of {sent.shape[1]} values, but {what} has "
                f"{members}{n_cases} cases. Send a row for each "
                f"{'case' if is_transposed else 'member'}, in the order given.",
            )
        return matrix

    @cached_property
    def _latest_draw(self) -> dict[int, Draw]:
        return {}

    def _draw(self, generation: int) -> Draw:
        if (draw := self._latest_draw.get(generation)) is None:
            draw = drawn(self, generation)
            self._latest_draw.clear()
            self._latest_draw[generation] = draw
        return draw
