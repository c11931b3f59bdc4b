"""A run as a series of slices, each a function from one checkpoint to the next.

Where the slices are cut changes nothing but `seconds`, unless `max_seconds` ends the run.
"""

import math
import time
from dataclasses import dataclass

from roids.data.split import Dataset
from roids.errors import RoidsError
from roids.expression.model import Model
from roids.search import cross_validation
from roids.search.checkpoint import Checkpoint, Progress
from roids.search.history import GenerationRecord
from roids.search.presets import open_search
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
    data: Dataset, settings: RunSettings, checkpoint: bytes | None, seconds: float = math.inf
) -> Slice:
    """Go on from `checkpoint` (None at first) for at least a generation and about `seconds`."""
    deadline = time.perf_counter() + seconds
    state = Checkpoint.from_bytes(checkpoint) if checkpoint else Checkpoint.initial(data.train)
    history: list[GenerationRecord] = []
    finished = True
    if not (cross_validation.is_under_way(state) and _is_over(state.progress, settings.gp)):
        state.folds = {}
        history, finished = _search(data, settings, state, seconds)
    model = _model(data, state, finished)
    result = result_of(model, data, state.progress) if model else None
    if model and finished:
        if history:
            cross_validation.begin(data, settings, state, model)
        if (left := deadline - time.perf_counter()) > 0 or not history:
            cross_validation.go_on(data, settings, state, left, _search_fold)
        finished = not cross_validation.is_under_way(state)
    return Slice(state.to_bytes(), state.progress.generation, finished, history, result, model)


def _search(
    data: Dataset, settings: RunSettings, state: Checkpoint, seconds: float
) -> tuple[list[GenerationRecord], bool]:
    started = time.perf_counter()
    progress, spent_before = state.progress, state.progress.seconds
    search = open_search(data, settings, state)
    history = []
    while True:
        history.append(search.step())
        progress.seconds = spent_before + time.perf_counter() - started
        finished = _is_over(progress, settings.gp)
        if finished or progress.seconds - spent_before >= seconds:
            break
    search.save(finished)
    progress.seconds = spent_before + time.perf_counter() - started
    return history, finished


def _search_fold(
    data: Dataset, settings: RunSettings, checkpoint: bytes | None, seconds: float
) -> tuple[bytes, Model | None]:
    state = Checkpoint.from_bytes(checkpoint) if checkpoint else Checkpoint.initial(data.train)
    _, finished = _search(data, settings, state, seconds)
    return state.to_bytes(), _model(data, state, finished) if finished else None


def _model(data: Dataset, state: Checkpoint, finished: bool) -> Model | None:
    if tree := next(state.best.trees(), None):
        return Model(tree, data.source.feature_names, data.encoding)
    if finished:
        raise RoidsError(
            "no_finite_model",
            "Every candidate overflowed on some row. Give the features in smaller units.",
        )
    return None


def _is_over(progress: Progress, gp: GpSettings) -> bool:
    return progress.generation >= gp.generations or progress.seconds >= (gp.max_seconds or math.inf)
