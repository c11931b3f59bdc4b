"""A run as a series of slices, each a function from one checkpoint to the next.

Where the slices are cut changes nothing but `seconds`, unless a time limit ends the run.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from roids.data.split import Dataset
from roids.errors import ConflictError, RoidsError
from roids.expression.model import Model
from roids.expression.trees import forest_of
from roids.search import cross_validation
from roids.search.checkpoint import Checkpoint, FittedForm, SearchProgress
from roids.search.history import GenerationRecord
from roids.search.judging.judge import Candidate, Judge
from roids.search.presets import open_search
from roids.search.regression.stepwise import regressions
from roids.search.results import Result, result_of
from roids.search.settings import GpSettings, RunSettings


@dataclass(frozen=True)
class Slice:
    checkpoint: bytes
    generation: int  # How many are complete.
    finished: bool
    history: list[GenerationRecord]  # Of this slice alone.
    result: Result | None
    model: Model | None


def advance(
    data: Dataset,
    settings: RunSettings,
    checkpoint: bytes | None,
    seconds: float = math.inf,
    watch: Callable[[GenerationRecord], bool] | None = None,
) -> Slice:
    """Go on from `checkpoint` (None at first) for at least a generation and about `seconds`.

    `watch` is shown each generation, and ends the slice by giving True. With it, the slice also
    ends when the search does, before any cross-validation.
    """
    deadline = time.perf_counter() + seconds
    state = _state(data, settings, checkpoint)
    history: list[GenerationRecord] = []
    finished = True
    if not (cross_validation.is_under_way(state) and _is_over(state.progress, settings.gp)):
        state.folds = {}
        history, finished = _search(data, settings, state, seconds, watch)
    model, result = _model(data, state, finished), None
    if model:
        model, result = result_of(model, data, state.progress, settings.gp.noise)
    if model and finished:
        if history:
            cross_validation.begin(data, settings, state, model)
        left = deadline - time.perf_counter()
        if (left > 0 and not watch) or not history:
            cross_validation.go_on(data, settings, state, left, _search_fold)
        finished = not cross_validation.is_under_way(state)
    return Slice(state.to_bytes(), state.progress.generation, finished, history, result, model)


def _state(data: Dataset, settings: RunSettings, checkpoint: bytes | None) -> Checkpoint:
    if checkpoint:
        return Checkpoint.from_bytes(checkpoint)
    return Checkpoint.initial(settings.searched(data).train)


def _search(
    data: Dataset,
    settings: RunSettings,
    state: Checkpoint,
    seconds: float,
    watch: Callable[[GenerationRecord], bool] | None = None,
) -> tuple[list[GenerationRecord], bool]:
    started = time.perf_counter()
    progress, spent_before = state.progress, state.progress.seconds
    search = open_search(data, settings, state)
    history = []
    while True:
        history.append(search.step())
        progress.seconds = spent_before + time.perf_counter() - started
        finished = _is_over(progress, settings.gp)
        if (watch and watch(history[-1])) or finished or progress.seconds - spent_before >= seconds:
            break
    if (candidates := search.save(finished)) is not None:
        _decide(candidates, data, settings.gp, state)
    progress.seconds = spent_before + time.perf_counter() - started
    return history, finished


@np.errstate(all="ignore")
def _decide(candidates: list[Candidate], data: Dataset, gp: GpSettings, state: Checkpoint) -> None:
    """What a search found also offers its terms to a regression. An own form has no rival."""
    if getattr(gp, "formula", None) is None:
        # Copies of a yes/no row are no new trials.
        judge = Judge(data.averaged if data.table.classes else data, gp)
        if not all(each.form for each in candidates):
            best = [each.candidate for each in judge.ranked(candidates) if not each.candidate.form]
            # For numbers, what the judge refused may be wild between the rows.
            found = [each.tree for each in (candidates if data.table.classes else best[:1])]
            more = regressions(judge.seen, judge.trusted(candidates), found, gp)
            candidates = more if data.table.classes else candidates + more
        candidates = judge.decide(candidates)
    trees = [each.tree for each in candidates]
    state.best, state.front = forest_of(trees[:1]), forest_of(trees[1:])
    state.forms = [FittedForm(each.tree, each.form, each.price) for each in candidates if each.form]


def _search_fold(
    data: Dataset, settings: RunSettings, checkpoint: bytes | None, seconds: float
) -> tuple[bytes, Model | None]:
    state = _state(data, settings, checkpoint)
    _, finished = _search(data, settings, state, seconds)
    return state.to_bytes(), _model(data, state, finished) if finished else None


def _model(data: Dataset, state: Checkpoint, finished: bool) -> Model | None:
    if tree := next(state.best.trees(), None):
        return Model(tree, data.source.feature_names, data.encoding, state.form_of(tree))
    if finished:
        raise RoidsError(
            "no_finite_model",
            "Every candidate overflowed on some row. Give the features in smaller units.",
        )
    return None


def extended(settings: RunSettings, checkpoint: bytes | None, seconds: float) -> RunSettings:
    """The settings with which a run that has ended goes on from its checkpoint, for that long."""
    state = Checkpoint.from_bytes(checkpoint) if checkpoint else None
    has_search = state and (
        state.search or any(each.form.name for each in state.proposed or state.forms or ())
    )
    if state is None or settings.preset == "paper" or not has_search:
        raise ConflictError(
            "run_not_extendable",
            "The run kept no search to go on from. Start a new one, with gp.min_seconds.",
        )
    total = state.progress.seconds + seconds
    limits = {"min_seconds": total, "max_seconds": total, "max_evaluations": None}
    gp = settings.gp.model_copy(update=limits)
    return settings.model_copy(update={"gp": gp})


def _is_over(progress: SearchProgress, gp: GpSettings) -> bool:
    if progress.seconds >= (gp.max_seconds or math.inf):
        return True
    if progress.evaluations >= (gp.max_evaluations or math.inf):
        return True
    is_done = progress.generation >= gp.generations or progress.is_settled
    return is_done and progress.seconds >= (gp.min_seconds or 0)
