"""The true gap between the best member and the one picked, on the held-out matrices."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.arena.hosts import Floats
from benchmarks.measure import table
from benchmarks.races import rivals
from benchmarks.races.matrices import HELD_OUT, matrix

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "races.png"
SHARES = (0.05, 0.1, 0.2)
_RUNS = {"solvers": 250, "populations": 100, "prompts": 500}  # On each matrix.
_EXPLORATION = (0.01, 0.25, 1.0, 4.0)
_LINES = {
    "race": "#d55e00",
    "successive halving": "#0072b2",
    "UCB-E": "#009e73",
    "one random subset": "#555555",
}


def run() -> str:
    gaps = {kind: _gaps(kind) for kind in HELD_OUT}
    _draw(gaps)
    # Resampling the runs gives the intervals. The first sample is the runs as they are.
    rng, ratios = np.random.default_rng(0), {}
    for kind, runs in gaps.items():
        picks = rng.integers(len(runs), size=(2000, len(runs)))
        picks[0] = np.arange(len(runs))
        totals = runs.sum(axis=2)[picks].sum(axis=1)
        ratios[kind] = totals[:, :1] / totals[:, 1:]
    ratios["**mean**"] = np.mean(list(ratios.values()), axis=0)
    rows = [[kind, *map(_with_interval, each.T)] for kind, each in ratios.items()]
    return "\n\n".join(
        [
            "![The gap to the best member against the cells evaluated](../images/races.png)",
            table(["the race's gap over that of", *list(_LINES)[1:]], rows),
        ]
    )


def _gaps(kind: str) -> Floats:
    """(runs, methods, shares), as the mean of the kind's matrices."""
    ucbs = [functools.partial(rivals.ucb_e, a=a) for a in _EXPLORATION]
    methods: list[Callable[[Floats, int], int]]
    methods = [rivals.race, rivals.halving, rivals.one_subset, *ucbs]
    gaps, rng = np.zeros((_RUNS[kind], len(methods), len(SHARES))), np.random.default_rng(0)
    for each in (matrix(kind, name) for name in HELD_OUT[kind]):
        losses, true = 1 - each.values if each.are_scores else each.values, each.gaps()
        for run_gaps in gaps:
            rows, columns = (rng.permutation(length) for length in losses.shape)
            shuffled = losses[np.ix_(rows, columns)]
            picks = [[pick(shuffled, int(s * losses.size)) for s in SHARES] for pick in methods]
            run_gaps += true[rows[picks]] / len(HELD_OUT[kind])
    best_ucb = 3 + gaps[:, 3:].sum(axis=(0, 2)).argmin()
    return gaps[:, [0, 1, best_ucb, 2]]


def _with_interval(samples: Floats) -> str:
    low, high = np.percentile(samples, [2.5, 97.5])
    return f"{samples[0]:.2f} ({low:.2f}–{high:.2f})"


def _draw(gaps: dict[str, Floats]) -> None:
    figure, percents = Figure(figsize=(10.5, 3.6), layout="constrained"), 100 * np.array(SHARES)
    panels = figure.subplots(1, len(gaps))
    for axes, (kind, runs) in zip(panels, gaps.items(), strict=True):
        margins = 1.96 * runs.std(axis=0, ddof=1) / np.sqrt(len(runs))
        for (name, colour), mean, margin in zip(_LINES.items(), runs.mean(0), margins, strict=True):
            axes.plot(percents, mean, "o-", color=colour, label=name, lw=1.3 + (name == "race"))
            axes.fill_between(
                percents, mean - margin, mean + margin, color=colour, alpha=0.15, lw=0
            )
        axes.set(title=kind, xticks=percents, ylim=(0, None))
    panels[0].set_ylabel("gap to the best member, in points")
    panels[1].set_xlabel("cells evaluated, %")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(PICTURE, dpi=110)
