"""How often the 95% intervals of an own form hold the true constants, and fresh rows."""

import itertools
import warnings

import numpy as np

from benchmarks.forms.drawn import FAR, HELD_OUT, Cell, Truth, drawn, fit, rows_at
from benchmarks.kept import engine_digest, kept, on_all_cores
from benchmarks.measure import table

_NOISES = (
    "absolute",
    "relative",
    "weights",
    "known σ",
    "counts",
    "counts, thrice the variance",
    "trials",
)
CELLS = [
    *(Cell(n_rows, noise) for noise in _NOISES for n_rows in (8, 30)),
    *(Cell(400, noise) for noise in _NOISES[:3]),
    Cell(40, n_groups=5),
    Cell(120, n_groups=30),
    Cell(72, "relative", n_groups=12),
    Cell(72, "weights", n_groups=12),
    Cell(30, has_gaps=True),
    Cell(30, is_far=True),
    *(
        Cell(30, noise, 0, 0.1, is_clustered)
        for noise in _NOISES[:3]
        for is_clustered in (False, True)
    ),
]
N_TABLES, _N_FRESH = 240, 400


def coverage(
    cell: Cell, truths: tuple[Truth, ...], n_tables: int, first_seed: int = 0
) -> list[float]:
    """Of the constants, and of fresh rows in the lower and the upper half of the targets' range."""
    usable = [each for each in truths if not cell.is_far or each.shifted is not None]
    draws = zip(itertools.cycle(usable), range(first_seed, first_seed + n_tables))
    with warnings.catch_warnings(action="ignore"):
        return list(np.mean([_held(truth, cell, seed) for truth, seed in draws], axis=0))


def _held(truth: Truth, cell: Cell, seed: int) -> list[float]:
    random, constants, text = (
        np.random.default_rng([seed, cell.n_rows]),
        list(truth.constants),
        truth.text,
    )
    x, rows, _ = drawn(truth, cell, random)
    if cell.is_far and truth.shifted is not None:
        constants[truth.shifted] += FAR
    text = f"({text})/100" if cell.noise == "trials" else text
    _, found, assessment = fit(
        x, rows, formula=text, noise="counts" if "counts" in cell.noise else None
    )
    assert found.model
    pairs = zip(assessment.constants, constants, strict=True)
    held = np.mean([(e.lower or np.inf) <= value <= (e.upper or -np.inf) for e, value in pairs])
    x = random.uniform(1, 10, _N_FRESH)
    fresh = rows_at(x, truth, cell, random, np.arange(_N_FRESH))
    weights, y = next(iter(fresh.given.values()), None), fresh.y / fresh.given.get("trials", 1)
    _, lower, upper = found.model.predict(
        x[:, None] + FAR * cell.is_far, interval=0.95, weights=weights
    )
    is_held, is_high = (lower <= y) & (y <= upper), truth(x) > np.median(truth(x))
    return [float(held), is_held[~is_high].mean(), is_held[is_high].mean()]


def _kept_coverage(cell: Cell) -> list[float]:
    return kept(
        f"calibration {engine_digest()} {cell!r}", lambda: coverage(cell, HELD_OUT, N_TABLES, 1000)
    )


def run() -> str:
    def shown(share: float) -> str:
        return f"{share:.1%}" if 0.91 <= round(share, 3) <= 0.98 else f"**{share:.1%}**"

    found = on_all_cores(_kept_coverage, CELLS)
    rows = [
        [str(cell), str(cell.n_rows), *map(shown, own)]
        for cell, own in zip(CELLS, found, strict=True)
    ]
    return table(["tables", "rows", "constants", "fresh rows, low half", "high half"], rows)
