"""How many cases are drawn, when some members are measured on more, and what is kept of it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from roids.sampling.fitness import FEW, Results
from roids.sampling.order import Floats, Indices
from roids.sampling.samplers.adaptive.design import Design, some_cases
from roids.sampling.samplers.adaptive.neighbours import measurement_of
from roids.sampling.samplers.adaptive.panel import Panel, look_at
from roids.sampling.samplers.base import Measurement
from roids.sampling.samplers.method import ORDERING_WORK, Draw, Method, State
from roids.sampling.values.case_errors import NOTHING_USABLE
from roids.sampling.values.reading import refuse_negative
from roids.streams import stream_for

_LEAST_SIZE = 16
_LEAST_EVALUATIONS = 2048  # Of a generation: a large population evens out noise by itself.
_RELIABILITY = 0.6  # The size is steered towards it, or in a large population towards less.
_STEP = 0.08  # Of the size's logarithm, for each unit by which the reliability is off.
_UNDER_LEXICASE = 4  # It leans to hard cases by itself, so subsets lean so many times less.
_ROUNDS = 4  # A panel lasts for so many draws of each case, and a round has so many designs.
_PANEL = 4096  # It bounds the time: of more cases, so many at a time are drawn from.


class Progress(NamedTuple):
    n_cases: float = 0
    needed: float = 0  # The size that would have the wanted reliability.
    n_members: float = 2 * _LEAST_SIZE  # In the latest tell.
    first_loss: float = 0  # The least `unit` of the run's first few generations.
    are_whole: float = True  # Whether all errors so far were whole numbers, as a program's are.
    n_examined: float = 0
    n_panels: float = 0
    n_drawn: float = 0  # Cases drawn from this panel. The next two are values of this count.
    next_design: float = 0
    next_measurement: float = 0
    credit: float = 0  # The evaluations that a measurement may take.
    lean: float = 0  # The present design's tilt towards learnable errors, from 0 to 1.


@dataclass(frozen=True, kw_only=True)
class Adaptive(Method):
    learns = True

    progress: Progress = Progress()  # noqa: RUF009
    known: Panel | None = None
    planned: Design | None = None  # It is made anew wherever a snapshot may be taken.
    to_measure: tuple[int, ...] = ()
    inherited: Indices | None = None  # The hard cases that an earlier release had found.

    @cached_property
    def panel(self) -> Panel:
        return self.known or Panel.of(self._cases(0), self.excluded)

    @cached_property
    def design(self) -> Design:
        return self.planned or self._design(self.panel, self.progress)

    @cached_property
    def size(self) -> int:
        if self.settings.rate or self.settings.size:
            return self.settings.subset_size(self.n_cases)
        own, required = round(self._needed), len(self.always) + len(self.strata_to_cover)
        trusted = self.n_cases - len(self.excluded)
        return max(min(max(own, required + own // 2), trusted), required, 1)

    @property
    def lean(self) -> float:
        return self.design.lean

    def draw(self, generation: int) -> Draw:
        design = self.design
        if len(design.panel.cases) < self.size:
            panel = self.panel.moved(self._cases(generation), self.excluded)
            design = self._design(panel, self.progress)
        return design.draw(self.size, stream_for("adaptive", self.settings.seed, generation))

    def lesson(self, generation: int, cases: Indices, results: Results) -> State:
        told, ranked, settings = results.told, results.ranked, self.settings
        if told.ndim == 2 and settings.transform == "none" and settings.sign > 0:
            refuse_negative(told, False, settings)
        n_members = len(told) if told.ndim == 2 or self._has_residuals else 1
        reliability = math.nan if results.reliability is None else results.reliability
        are_whole = self.progress.are_whole and not np.modf(told[ranked[:1]])[0].any()
        counts = n_members, len(cases), results.count, are_whole, results.is_usable
        look, *ends = look_at(results)
        state = {"facts": np.array([reliability, results.unit, *ends, *counts])}
        if look.size:
            state |= {"looked_at": cases.astype(np.min_scalar_type(self.n_cases)), "look": look}
        now = self._counted(state["facts"])
        is_due = now.credit >= FEW * len(self.panel.cases) and now.n_drawn >= now.next_measurement
        if is_due and self._has_residuals and len(ranked):
            good = self.random(generation).permutation(ranked[1 : max(len(ranked) // FEW, FEW)])
            state["members"] = np.append(ranked[0], good[: FEW - 1])
        return state

    @property
    def request(self) -> Measurement | None:
        return Measurement(np.array(self.to_measure), self.panel.cases) if self.to_measure else None

    def measurement(self, cases: Indices, errors: Floats) -> State:
        if not np.array_equal(cases, self.panel.cases):  # It came so late.
            return {}
        return measurement_of(errors, self.settings, self.progress.first_loss)

    def snapshot(self) -> State:
        own = {"excluded": self.excluded, "members": np.array(self.to_measure, np.int64)}
        return own | {"survey": np.array(self.progress, np.float64), **self.panel._asdict()}

    def is_worth_a_snapshot(self, before: Self) -> bool:
        old, new = before.progress, self.progress
        return (old.n_cases, old.n_panels) != (new.n_cases, new.n_panels)

    def restored(self, state: State) -> Self:
        if "facts" in state:
            return self._told(state)
        if "ranks" in state and len(state["residuals"]) == len(self.panel.cases):
            strata = None if self.strata is None else self.strata[self.panel.cases]
            panel = self.panel.measured(state["residuals"], state["ranks"], strata, self._judges)
            return self._with(panel, self.progress._replace(next_design=0), to_measure=())
        if "excluded" not in state:
            return self
        new = replace(self, excluded=state["excluded"], known=None, planned=None, to_measure=())
        if "survey" not in state:  # Of an earlier release's snapshot, the findings carry over.
            progress = Progress(n_examined=int(state.get("examined", 0)))
            return replace(new, progress=progress, inherited=state.get("hard"))
        progress, members = Progress(*state["survey"].tolist()), tuple(state["members"].tolist())
        panel = Panel._make(state[name] for name in Panel._fields)
        new = replace(new, progress=progress, known=panel, to_measure=members)
        if (n_cases := int(progress.n_cases)) > self.n_cases:
            return new.grown(self)
        strata = None if self.strata is None else self.strata[:n_cases]
        return replace(new, n_cases=n_cases, strata=strata)

    def grown(self, blank: Method) -> Self:
        new, excluded = super().grown(blank), self.excluded[self.excluded < blank.n_cases]
        panel = self.panel.moved(new._cases(int(self.progress.n_panels)), excluded)
        progress = self.progress._replace(n_cases=0, next_design=0)
        return replace(new, known=panel, planned=None, excluded=excluded, progress=progress)

    @property
    def hard(self) -> Indices:
        return self.panel.hard() if self.inherited is None else self.inherited

    @property
    def n_hard(self) -> int:
        return int(np.count_nonzero(self.panel.hardship()))

    @property
    def excluded_loss(self) -> tuple[float, float]:
        if not len(self.excluded):
            return 0.0, 0.0
        losses, count = self.panel.loss[self.panel.is_out].astype(float), len(self.panel.cases)
        losses = losses[losses >= 0] ** (0.5 if self.lean and self.settings.power == 1 else 1)
        return len(losses) / count, float(losses.sum()) / count * self.progress.first_loss

    @property
    def n_examined(self) -> int:
        return min(int(self.progress.n_examined), self.n_cases)

    @property
    def nbytes(self) -> int:
        return self.excluded.nbytes + 2 * sum(each.nbytes for each in self.panel)

    def work(self, n_measured: int = 0) -> int:
        return ORDERING_WORK * (4 * max(self.size, _PANEL) + 70 * n_measured)

    def _least(self, n_members: float) -> float:
        """The smallest subset: at most a tenth of the cases, unless that is under four."""
        least = max(_LEAST_SIZE, _LEAST_EVALUATIONS / n_members)
        return min(least, max(self.n_cases // 10, FEW), self.n_cases)

    @property
    def _needed(self) -> float:
        return max(self.progress.needed, self._least(self.progress.n_members))

    @property
    def _wanted_lean(self) -> float:
        """Leaning to hard cases drives a search on, but biases one that needs precision."""
        return self._least(math.inf) / self._needed

    @property
    def _has_residuals(self) -> bool:
        return self.settings.transform != "none" and self.settings.sign > 0

    @property
    def _judges(self) -> bool:
        """Scores have no outliers, and a slow run is no mistake."""
        is_time = isinstance(self.costs, str)
        return self.settings.outlier_rate != 0 and self.settings.sign > 0 and not is_time

    def _cases(self, number: int) -> Indices:
        stream = stream_for("panel", self.settings.seed, number)
        return some_cases(self, max(_PANEL, _ROUNDS * self.size), stream)

    def _design(self, panel: Panel, progress: Progress) -> Design:
        stream = stream_for(
            f"design {progress.n_panels:g}", self.settings.seed, int(progress.next_design)
        )
        is_lexicase = self.settings.selection == "lexicase"
        lean = progress.lean / (_UNDER_LEXICASE if is_lexicase else 1) * bool(len(panel.lean))
        facts = self.n_cases, self.costs, self.strata, self.always
        return Design(panel, lean, is_lexicase and bool(progress.are_whole), *facts, stream)

    def _counted(self, facts: Floats) -> Progress:
        reliability, unit, _, _, n_members, size, count, are_whole, is_usable = facts.tolist()
        old = self.progress
        needed = max(old.needed, self._least(n_members))
        if not math.isnan(reliability):
            # Spearman and Brown's formula, for a size other than the needed one.
            reliability *= needed / (needed * reliability + size * (1 - reliability))
            wanted = _RELIABILITY * min(1, _LEAST_EVALUATIONS / _LEAST_SIZE / n_members) ** 0.5
            needed = min(needed * math.exp(_STEP * (wanted - reliability)), self.n_cases)
        rate = getattr(self.settings, "measure_rate", 0) * self._wanted_lean
        is_early = is_usable and not (
            old.first_loss and (old.n_panels or old.n_drawn >= FEW * size)
        )
        return old._replace(
            needed=needed,
            n_members=n_members,
            first_loss=min(old.first_loss or unit, unit) if is_early else old.first_loss,
            are_whole=are_whole,
            n_drawn=old.n_drawn + size,
            credit=old.credit + count * rate / (1 - rate),
        )

    def _told(self, state: State) -> Self:
        progress, panel = self._counted(state["facts"]), self.panel
        _, unit, *ends, _, _, _, _, is_usable = state["facts"].tolist()
        if "look" in state:
            scale = min(unit / progress.first_loss, 1e18)
            typical = max(1, scale) if self._judges else math.inf
            panel = panel.seen(state["looked_at"], state["look"], np.array(ends) * scale, typical)
        if members := tuple(state["members"].tolist() if "members" in state else ()):
            pause = len(panel.cases) / _ROUNDS / self._wanted_lean
            progress = progress._replace(credit=0, next_measurement=progress.n_drawn + pause)
        warnings = () if is_usable else (NOTHING_USABLE,)
        new = self._with(panel, progress, to_measure=members, warnings=warnings)
        is_small = len(panel.cases) < min(2 * progress.needed, self.n_cases)
        if members or not (is_small or progress.n_drawn >= _ROUNDS * len(panel.cases)):
            return new
        if not np.array_equal(cases := new._cases(int(progress.n_panels) + 1), panel.cases):
            new = replace(new, known=new.panel.moved(cases, new.excluded))
        anew = {"n_drawn": 0, "next_design": 0, "next_measurement": 0}
        return new._with(new.panel, new.progress._replace(n_panels=progress.n_panels + 1, **anew))

    def _with(self, panel: Panel, progress: Progress, **changes: Any) -> Self:
        old, excluded, design = self.panel, self.excluded, self.design
        panel = panel.cleared(self.always) if self.settings.always else panel
        if panel.excluded_at is not old.excluded_at and (panel.is_out != old.is_out).any():
            excluded = np.union1d(np.setdiff1d(excluded, panel.cases), panel.cases[panel.is_out])
        n_examined = progress.n_examined + (
            0 if panel.loss is old.loss else panel.n_seen - old.n_seen
        )
        progress = progress._replace(n_cases=self.n_cases, n_examined=n_examined)
        if excluded is not self.excluded or progress.n_drawn >= progress.next_design:
            following = progress.n_drawn + len(panel.cases) / _ROUNDS
            progress = progress._replace(next_design=following, lean=self._wanted_lean)
            design = self._design(panel, progress)
        changes |= {"known": panel, "planned": design, "inherited": None}
        return replace(self, progress=progress, excluded=excluded, **changes)
