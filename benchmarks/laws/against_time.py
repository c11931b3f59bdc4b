"""The share of laws found against processor time, for us, Operon and RILS-ROLS."""

import math
import os
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.kept import kept, on_all_cores
from benchmarks.laws.ours import kept_attempt
from benchmarks.laws.problems import SEED, Law, law_sets
from benchmarks.laws.rivals import RIVALS
from benchmarks.measure import table

_PICTURE = Path(__file__).parents[2] / "docs" / "images" / "laws.png"
_STRIDE = int(os.environ.get("ROIDS_BENCHMARK_STRIDE", "2"))  # 1 takes every law.
_LEAST_SECONDS = 4
_COLOURS = ("#0072b2", "#d55e00", "#009e73")


def run() -> str:
    laws = law_sets()["FastSRB, report"][::_STRIDE]
    drawing, rows = Figure(figsize=(8, 3.2), layout="constrained"), []
    for axes, data in zip(drawing.subplots(1, 2, sharey=True), ("exact", "noisy"), strict=True):
        times = np.array(on_all_cores(partial(_seconds, is_noisy=data == "noisy"), laws)).T
        grid = np.geomspace(0.05, _LEAST_SECONDS, 400)
        for name, colour, own in zip(("ROIDS", *RIVALS), _COLOURS, times, strict=True):
            axes.semilogx(grid, 100 * (own[:, None] <= grid).mean(axis=0), color=colour, label=name)
        axes.set(title=f"{len(laws)} laws, {data}", xlabel="processor seconds", ylim=(-2, 102))
        rows.append([data, *(f"{np.isfinite(own).sum()} of {len(laws)}" for own in times)])
    drawing.axes[0].set_ylabel("% found")
    drawing.axes[1].legend(frameon=False, loc="upper left")
    drawing.savefig(_PICTURE, dpi=110)
    picture = "![The share of laws found against time](../images/laws.png)"
    return f"{table(['data', 'ROIDS', *RIVALS], rows)}\n\n{picture}"


def _seconds(law: Law, is_noisy: bool) -> list[float]:
    """Ours, to the end of the run, and each rival's. Infinite where the law is not found."""
    own, draw = kept_attempt(law, SEED, is_noisy), law.draw(SEED, is_noisy)
    allowed = max(_LEAST_SECONDS, math.ceil(own.seconds))
    others = (
        kept(
            f"{name} {law} {is_noisy} {SEED} {allowed}",
            partial(rival, draw, is_noisy, SEED, allowed),
        )
        for name, rival in RIVALS.items()
    )
    return [own.seconds if own.is_found else math.inf, *(each or math.inf for each in others)]
