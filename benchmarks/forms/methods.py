"""The methods that are compared on a table of one column."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.forms import baselines
from benchmarks.kept import engine_digest
from roids.data.encoding import Floats
from roids.data.split import split
from roids.data.table import Table
from roids.expression.model import Model
from roids.expression.prediction import interval_ends
from roids.search.judging.plausibility import has_pole
from roids.search.presets import resolve_settings
from roids.search.run import advance


class Found(NamedTuple):
    form: str  # A name, or else the formula without its constants.
    curve: baselines.Curve
    has_pole: bool = False
    ends: Callable[[Floats], tuple[Floats, Floats]] | None = None  # Of its 95% intervals.


def fitted(X: Floats, y: Floats, seed: int, **gp: object) -> Model:
    """The formula of `roids fit`, which holds no rows out here. Its cross-validation is skipped."""
    data = split(Table.from_arrays(X, y), seed, test_fraction=0)
    model = advance(data, resolve_settings(data, seed=seed, gp=gp, folds=0), None).model
    assert model is not None
    return model


def ours(x: Floats, y: Floats, is_relative: bool, seed: int) -> Found:
    """A pole counts from a twentieth of the range before the data to a quarter past it.

    A positive column is followed only half of the way to 0.
    """
    model, span = fitted(x[:, None], y, seed), np.ptp(x)
    first = max(x.min() - span / 20, x.min() / 2 if x.min() >= 0 else -np.inf)
    return Found(
        (model.form and model.form.name) or re.sub(r"\b\d[\d.]*(e[-+]?\d+)?", "c", model.formula),
        lambda new: model.of_inputs(new[:, None]),
        has_pole(model.tree, np.linspace(first, x.max() + span / 4, 2000)[None]),
        lambda new: interval_ends(model, new[:, None], 0.95),
    )


METHODS: dict[str, Callable[[Floats, Floats, bool, int], Found]] = {
    "ROIDS": ours,
    "a dozen forms by BIC": lambda x, y, *_: Found(*baselines.best_by_bic(x, y)),
    "smoothing spline": lambda x, y, is_relative, _: Found(*baselines.spline(x, y, is_relative)),
}


def key_of(method: str) -> str:
    return engine_digest() if method == "ROIDS" else method + Path(baselines.__file__).read_text()


def lines_of(file: str, half: str) -> list[list[str]]:
    text = Path(__file__).with_name(file).read_text().split(f"[{half}]\n")[1].split("\n[")[0]
    return [line.split(" | ") for line in text.splitlines()]
