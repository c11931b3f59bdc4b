"""Cross-validation: once a run has its formula, the whole search is repeated without each fold.

A standard form or the user's own is only fitted again, on folds that are the same for every seed.
So one form gets one verdict, however it was reached.

It goes on in slices as the run did, and keeps its state in the run's checkpoint.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roids.data.baseline import baseline_predictions
from roids.data.encoding import Floats
from roids.data.split import Dataset
from roids.data.table import Table
from roids.expression.model import Model
from roids.search.checkpoint import Checkpoint
from roids.search.fitting.fit import Fit, converged
from roids.search.settings import Given, RunSettings

_USUAL_FOLDS, _FOLDS_OF_A_FORM = 5, 10
# With fewer independent rows than this, the test rows are too few to go by.
_SMALL_TABLE = 200
_FEW_ROWS = 100
_EXACT = 1e-4  # The share of the variance that a law leaves unexplained.

# From data, settings, a checkpoint and seconds to the next checkpoint and, at the end, the model.
Searcher = Callable[[Dataset, RunSettings, bytes | None, float], tuple[bytes, Model | None]]


class HeldOut(NamedTuple):
    """For each row, what a search and the baseline that never saw it predict."""

    rows: np.ndarray
    formula: Floats
    baseline: Floats


def default_test_fraction(
    table: Table, preset: str | None, folds: object, gp: Given
) -> float | None:
    """0 where test rows would cost the fit much, and cross-validation makes them needless."""
    is_timed = gp.get("max_seconds") or gp.get("min_seconds")
    is_validated = folds and not (folds == "auto" and is_timed)
    n_numbers = sum(each.kind in ("number", "date") for each in table.described_columns())
    is_small = len(table.y) < (_SMALL_TABLE if n_numbers == 1 else _FEW_ROWS)
    is_spared = gp.get("formula") is not None or (is_small and is_validated and preset != "paper")
    return 0.0 if is_spared and not table.n_test else None


def begin(data: Dataset, settings: RunSettings, state: Checkpoint, model: Model) -> None:
    n_rows = len(data.table.y)
    if n_folds := _count(data, settings, model):
        state.folds = {
            "counts": np.array([0, n_folds]),
            "search": np.empty(0, np.uint8),
            "is_held_out": np.zeros(n_rows, bool),
            "formula": np.zeros(n_rows),
            "baseline": np.zeros(n_rows),
        }
    if n_folds and _is_refitted(model, data):
        fit = Fit.of(model, data, settings.gp.noise)
        for number in range(n_folds):
            part = data.fold(0, number, n_folds)
            with np.errstate(all="ignore"):
                tree = converged(fit, fit.kept & ~np.isin(fit.seen.rows, part.test), 1e-3)
            _record(state, part, replace(model, tree=tree).of_inputs(data.table.X[part.test]))


def _is_refitted(model: Model, data: Dataset) -> bool:
    """The choice among the forms is repeated too, if it had few groups to go by."""
    return model.form is not None and (not model.form.name or data.source.groups is None)


def _record(state: Checkpoint, part: Dataset, predicted: Floats) -> None:
    kept = state.folds
    kept["is_held_out"][part.test], kept["formula"][part.test] = True, predicted
    kept["baseline"][part.test] = baseline_predictions(part)[part.test]
    kept["counts"][0] += 1


def is_under_way(state: Checkpoint) -> bool:
    return bool(state.folds) and bool(state.folds["counts"][0] < state.folds["counts"][1])


def go_on(
    data: Dataset, settings: RunSettings, state: Checkpoint, seconds: float, search: Searcher
) -> None:
    kept, deadline = state.folds, time.perf_counter() + seconds
    while is_under_way(state):
        part = data.fold(settings.seed, *kept["counts"].tolist())
        left = deadline - time.perf_counter()
        checkpoint, model = search(
            part, _within(part, settings, state), kept["search"].tobytes(), left
        )
        kept["search"] = np.frombuffer(b"" if model else checkpoint, np.uint8)
        if model:
            _record(state, part, model.of_inputs(part.table.X[part.test]))
        if time.perf_counter() >= deadline:
            break


def held_out(checkpoint: bytes | None) -> HeldOut | None:
    """None unless the run was cross-validated to the end."""
    state = Checkpoint.from_bytes(checkpoint) if checkpoint else None
    if state is None or not state.folds or is_under_way(state):
        return None
    kept = state.folds
    return HeldOut(np.flatnonzero(kept["is_held_out"]), kept["formula"], kept["baseline"])


def _count(data: Dataset, settings: RunSettings, model: Model) -> int:
    """The automatic choice spares a run that has a time limit, or an exact law and test rows."""
    table = data.table
    sizes = np.bincount(data.groups[table.row_weights[: len(data.groups)] > 0])
    sizes = np.sort(sizes[sizes > 0])
    wanted = settings.folds
    is_tested = table.n_test or (len(data.test) and len(sizes) >= _SMALL_TABLE)
    if wanted == "auto" and _is_refitted(model, data) and not is_tested:
        wanted = _FOLDS_OF_A_FORM
    if wanted == "auto":
        is_timed = settings.gp.max_seconds or settings.gp.min_seconds
        if len(sizes) >= _SMALL_TABLE or is_timed or table.n_test:
            return 0
        with np.errstate(all="ignore"):
            mse = np.mean((model.of_inputs(table.X) - table.y) ** 2)
            if len(data.test) and mse <= _EXACT * table.y.var():
                return 0
        wanted = _USUAL_FOLDS
    # Each search must be left three rows, even if its fold has all the largest groups.
    counts = range(min(wanted, len(sizes)), len(sizes) + 1) if wanted else ()
    return next((n for n in counts if sizes[: -math.ceil(len(sizes) / n)].sum() >= 3), 0)


def _within(part: Dataset, settings: RunSettings, state: Checkpoint) -> RunSettings:
    sampling, gp = settings.sampling, settings.gp
    if needed := state.progress.generations_needed:
        gp = gp.model_copy(update={"generations": needed})
    most = max(len(settings.searched(part).train) * 2 // 3, 1)
    if sampling.size and sampling.size > most:
        sampling = sampling.model_copy(update={"size": most})
    return settings.model_copy(update={"sampling": sampling, "gp": gp})
