"""A run as a series of slices, each a function from one checkpoint to the next.

Where the slices are cut changes nothing but `seconds`, unless `max_seconds` ends the run.
"""

import math
import time
from dataclasses import dataclass

from roids.data.split import Dataset
from roids.errors import RoidsError
from roids.expression.model import Model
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
    started = time.perf_counter()
    state = Checkpoint.from_bytes(checkpoint) if checkpoint else Checkpoint.initial(data.train)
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

    model = result = None
    if tree := next(state.best.trees(), None):
        model = Model(tree, data.source.feature_names, data.encoding)
        result = result_of(model, data, progress)
    elif finished:
        raise RoidsError(
            "no_finite_model",
            "Every candidate overflowed on some row. Give the features in smaller units.",
        )
    return Slice(state.to_bytes(), progress.generation, finished, history, result, model)


def _is_over(progress: Progress, gp: GpSettings) -> bool:
    return progress.generation >= gp.generations or progress.seconds >= (gp.max_seconds or math.inf)
