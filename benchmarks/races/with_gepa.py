"""GEPA's test accuracy with a mock model: its own defaults, and `roids.gepa` with fewer calls."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import gepa
import numpy as np

from benchmarks.measure import table
from benchmarks.races.mock_model import SEED_PROMPT, MockModel, accuracy, examples
from roids.gepa import Minibatches, Validation

SEEDS = range(100, 130)  # Those under 100 were for development.
CALLS, _N_TRAINING, _N_VALIDATION = 6000, 150, 150

Options = Callable[[MockModel, Any, int], dict[str, Any]]


def _ours(model: MockModel, valset: Any, seed: int) -> dict[str, Any]:
    minibatches = Minibatches(seed=seed)
    return {
        "val_evaluation_policy": Validation(model, valset, seed=seed),
        "batch_sampler": minibatches,
        "callbacks": [minibatches],
    }


# Ours stop 100 calls early, since the last iteration runs past the limit.
ENTRIES: dict[str, tuple[int, Options]] = {
    "GEPA's defaults": (CALLS, lambda *_: {}),
    "the same, with a third of the calls": (CALLS // 3, lambda *_: {}),
    "that, and a fifth of `valset`": (
        CALLS // 3,
        lambda model, valset, seed: {"valset": valset[: len(valset) // 5]},
    ),
    "`roids.gepa`": (CALLS // 3 - 100, _ours),
}


def run() -> str:
    rows = [[name] for name in ENTRIES]
    for wrong in (0.0, 0.1):
        results = np.array([[result(name, wrong, seed) for seed in SEEDS] for name in ENTRIES])
        for row, (points, calls) in zip(rows, results.transpose(0, 2, 1), strict=True):
            lead = points - results[0, :, 0]
            margin = 2.045 * lead.std(ddof=1) / np.sqrt(len(lead))
            against = f" ({lead.mean():+.1f} ± {margin:.1f})" if lead.any() else ""
            row += [f"{calls.mean():,.0f}", f"{points.mean():.1f}{against}"]
    return table(["", "calls", "test accuracy, %", "calls", "with 10% wrong labels"], rows)


def result(name: str, wrong_labels: float, seed: int) -> tuple[float, int]:
    """The test accuracy of GEPA's best candidate, and the calls that the model counted."""
    model, (calls, options) = MockModel(seed), ENTRIES[name]
    valset = examples(f"validation {seed}", _N_VALIDATION, wrong_labels)
    outcome = gepa.optimize(
        seed_candidate=SEED_PROMPT,
        trainset=examples(f"training {seed}", _N_TRAINING, wrong_labels),
        adapter=model,
        max_metric_calls=calls,
        seed=seed,
        logger=SimpleNamespace(log=lambda message: None),
        **{"valset": valset} | options(model, valset, seed),
    )
    return 100 * accuracy(outcome.best_candidate), model.calls
