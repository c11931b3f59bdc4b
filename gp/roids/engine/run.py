"""A run as a series of slices, each a function from one checkpoint to the next.

Where the slices are cut changes nothing but `seconds`, unless `max_seconds` ends the run.
"""

import math
import time
from dataclasses import dataclass

import numpy as np

from roids.data.split import Dataset
from roids.engine.checkpoint import Checkpoint, Progress
from roids.engine.evolution import Evolution, GenerationRecord, finite_or_none
from roids.engine.model import Model
from roids.engine.settings import GpSettings, RunSettings
from roids.engine.trees import forest_of
from roids.errors import RoidsError


@dataclass(frozen=True)
class Result:
    """The best model so far. An MSE is None where it is not finite, or there are no such rows."""

    formula: str
    variables: dict[str, str]
    size: int
    train_mse: float | None
    validation_mse: float | None
    test_mse: float | None
    evaluations: int
    node_evaluations: int
    seconds: float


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
    evolution = Evolution(data, settings, state)
    history = []
    while True:
        history.append(evolution.step())
        progress.seconds = spent_before + time.perf_counter() - started
        finished = _is_over(progress, settings.gp)
        if finished or progress.seconds - spent_before >= seconds:
            break
    if finished:
        state.population = state.parents = forest_of([])
    else:
        evolution.save_population()

    model = result = None
    if tree := next(state.best.trees(), None):
        model = Model(tree, data.table.feature_names)
        result = _result(model, data, progress)
    elif finished:
        raise RoidsError(
            "no_finite_model",
            "Every candidate overflowed on some row. Give the features in smaller units.",
        )
    return Slice(state.to_bytes(), progress.generation, finished, history, result, model)


def _is_over(progress: Progress, gp: GpSettings) -> bool:
    return progress.generation >= gp.generations or progress.seconds >= (gp.max_seconds or math.inf)


def _result(model: Model, data: Dataset, progress: Progress) -> Result:
    if progress.best_errors is None:
        with np.errstate(over="ignore"):
            errors = (model.predict(data.table.X) - data.table.y) ** 2
            progress.best_errors = [
                finite_or_none(errors[rows].mean()) if len(rows) else None
                for rows in (data.train, data.validation, data.test)
            ]
    train_mse, validation_mse, test_mse = progress.best_errors
    return Result(
        formula=model.formula,
        variables=model.variables,
        size=model.size,
        train_mse=train_mse,
        validation_mse=validation_mse,
        test_mse=test_mse,
        evaluations=progress.evaluations,
        node_evaluations=progress.node_evaluations,
        seconds=progress.seconds,
    )
