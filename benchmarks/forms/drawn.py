"""Tables drawn from a known form, in the ways that users bring them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from roids.data.arrays import table_from
from roids.data.encoding import Floats
from roids.data.split import Dataset, split
from roids.expression.operators import VARIABLE
from roids.expression.parsing import parse
from roids.report.assessment import Assessment, assess
from roids.search.presets import resolve_settings
from roids.search.run import Slice, advance

FAR = 1e9


class Truth(NamedTuple):
    """A form of `x0` from 1 to 10, whose values lie between 10 and 90."""

    name: str
    text: str
    constants: tuple[float, ...]
    shifted: int | None = None  # The constant that takes up a far origin, if one can.

    def __call__(self, x: Floats) -> Floats:
        formula = parse(self.text, {"x0": [(VARIABLE, 0.0)]})
        return formula.with_values(np.array(self.constants)).evaluate(x[None])


DEVELOPMENT = (
    Truth("straight line", "b*(x0 - root)", (7.0, -1.0), 1),
    Truth("exponential decay", "a*exp(-k*x0)", (100.0, 0.2)),
    Truth("Michaelis–Menten saturation", "top*x0/(half + x0)", (110.0, 4.0)),
)
HELD_OUT = (
    Truth("power law", "a*x0^b", (14.0, 0.75)),
    Truth("logistic growth", "top/(1 + exp(-k*(x0 - mid)))", (85.0, 0.6, 4.0), 2),
    Truth("decay to a level", "level + a*exp(-k*x0)", (18.0, 95.0, 0.35)),
    Truth("Gaussian peak", "height*exp(-((x0 - centre)/sigma)^2/2)", (80.0, 5.2, 2.5), 1),
)


class Cell(NamedTuple):
    n_rows: int
    noise: str = "absolute"
    n_groups: int = 0
    wrong: float = 0.0
    is_clustered: bool = False
    has_gaps: bool = False
    is_far: bool = False

    def __str__(self) -> str:
        wrong = f"{self.wrong:.0%} wrong, {'clustered' if self.is_clustered else 'scattered'}"
        more = [
            f"{self.n_groups} groups" * bool(self.n_groups),
            wrong * bool(self.wrong),
            "gaps" * self.has_gaps,
            "origin at 1e9" * self.is_far,
        ]
        return ", ".join([self.noise, *filter(None, more)])


class Rows(NamedTuple):
    y: Floats
    given: dict[str, Any]  # What `table_from` takes besides.
    sigmas: Floats | float = 3.0


def rows_at(x: Floats, truth: Truth, cell: Cell, random: np.random.Generator, groups: Any) -> Rows:
    means: Any = truth(x)
    normal = random.normal(size=len(x))
    if cell.n_groups:  # Each has its own level and scale.
        level, scale = random.normal(size=(2, groups.max() + 1))[:, groups]
        means = means * (1 + 0.03 * scale) + 3 * level
    sigmas: Any = 0.2 * 1000 ** (random.random(len(x)) / 2)
    trials: Any = random.integers(20, 80, len(x))
    makers: dict[str, Callable[[], Rows]] = {
        "absolute": lambda: Rows(means + 3 * normal, {}),
        "relative": lambda: Rows(means * np.exp(0.08 * normal), {}, 0.08 * means),
        "weights": lambda: Rows(means + sigmas * normal, {"weights": sigmas**-2}, sigmas),
        "known σ": lambda: Rows(means + sigmas * normal, {"sigma": sigmas}, sigmas),
        "counts": lambda: Rows(1.0 * random.poisson(means), {}),
        "counts, thrice the variance": lambda: Rows(
            1.0 * random.negative_binomial(means / 2, 1 / 3), {}
        ),
        "trials": lambda: Rows(1.0 * random.binomial(trials, means / 100), {"trials": trials}),
    }
    return makers[cell.noise]()


def drawn(truth: Truth, cell: Cell, random: np.random.Generator) -> tuple[Floats, Rows, Any]:
    """The inputs, the rows, and which of those are wrong: by 10 to 30 σ, a cluster to one side."""
    n_rows, n_wrong = cell.n_rows, round(cell.wrong * cell.n_rows)
    x, groups = np.linspace(1, 10, n_rows), np.arange(n_rows) % (cell.n_groups or 1)
    rows = rows_at(x, truth, cell, random, groups)
    wrong, signs = np.sort(random.choice(n_rows, n_wrong, False)), random.choice([-1, 1], n_rows)
    if cell.is_clustered:
        wrong, signs = random.integers(n_rows - n_wrong + 1) + np.arange(n_wrong), signs[:1]
    rows.y[wrong] += (signs * random.uniform(10, 30, n_rows) * rows.sigmas)[wrong]
    if cell.has_gaps:
        x[random.choice(n_rows, max(n_rows // 10, 1), False)] = np.nan
    return (
        x + FAR * cell.is_far,
        rows._replace(given=rows.given | {"groups": groups if cell.n_groups else None}),
        wrong,
    )


def fit(x: Floats, rows: Rows, **gp: Any) -> tuple[Dataset, Slice, Assessment]:
    data = split(table_from(x[:, None], rows.y, **rows.given)[0], 0, test_fraction=0)
    settings = resolve_settings(data, seed=0, gp=gp)
    found = advance(data, settings, None)
    assert found.model
    return data, found, assess(found.model, data, noise=settings.gp.noise)
