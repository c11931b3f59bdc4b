"""The README's picture: pycma's loss on all cases, with a default session and without one."""

import sys
import warnings
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.arena.contest import FINAL_CHOICE, contest
from benchmarks.arena.hosts import Floats, libraries
from benchmarks.arena.hosts_table import ADAPTIVE
from benchmarks.arena.results import random_subsets, with_interval

_PICTURE = Path(__file__).parents[2] / "docs" / "images" / "pycma.svg"
_WAYS = {
    "all cases": (random_subsets(1.0), "#555555"),
    "random tenths": (random_subsets(), "#0072b2"),
    "a default session": (ADAPTIVE, "#d55e00"),
}
# In generations on all cases, so that tables of different lengths share one axis.
_SPENT = np.linspace(0, libraries.Pycma.generations * (1 - FINAL_CHOICE), 77)
_TICKS = (0.2, 0.3, 0.5, 1, 1.5)


class _Traced(libraries.Pycma):
    """It notes the evaluations so far, and the true loss, after each generation."""

    def __init__(self, problem: str, seed: int) -> None:
        super().__init__(problem, seed, "log-losses")
        self.trace = [(0.0, self.finalists().loss(0))]

    def breed(self, values: Floats, losses: Floats) -> None:
        super().breed(values, losses)
        spent = self.trace[-1][0] + values.shape[1] / self.n_cases
        self.trace.append((spent, self.finalists().loss(0)))


def run(n_seeds: int = 8) -> str:
    warnings.filterwarnings("ignore", module="cma")
    logs = np.empty((len(_WAYS), len(libraries.HELD_OUT), n_seeds, len(_SPENT)))
    for curves, (entry, _) in zip(logs, _WAYS.values(), strict=True):
        for (row, problem), seed in product(enumerate(libraries.HELD_OUT), range(n_seeds)):
            contest(host := _Traced(problem, seed), entry, seed)
            curves[row, seed] = np.log(np.interp(_SPENT, *np.transpose(host.trace)))
    _draw(np.exp(logs.mean(axis=1)))
    on_all, on_tenths = (with_interval((logs[2] - rival)[..., -1]) for rival in logs[:2])
    return f"The session ends at {on_tenths} of random tenths' loss, and {on_all} of all cases'."


def _draw(losses: Floats) -> None:
    """(ways, seeds, evaluations). A line is the median seed, and its band holds them all."""
    drawing = Figure(figsize=(5.6, 3), layout="constrained")
    axes = drawing.subplots()
    for curves, (way, (_, colour)) in zip(losses, _WAYS.items(), strict=True):
        axes.fill_between(_SPENT, curves.min(0), curves.max(0), color=colour, alpha=0.2, lw=0)
        axes.plot(_SPENT, np.median(curves, axis=0), color=colour, label=way)
    axes.set(xlabel="evaluations, in generations on all cases", ylabel="log-loss on all cases")
    axes.set(xlim=_SPENT[[0, -1]], xticks=range(0, int(_SPENT[-1]), 5), yscale="log")
    axes.set_yticks(_TICKS, map(str, _TICKS))
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, title="pycma, evaluated on", alignment="left")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "roids"}):
        drawing.savefig(_PICTURE, metadata={"Date": None})


if __name__ == "__main__":
    print(run(*map(int, sys.argv[1:])))
