"""Test error against evaluations, and how soon `adaptive` reaches the error of all cases."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from benchmarks.equal_cost.problems import HELD_OUT, Floats
from benchmarks.equal_cost.race import GENERATIONS_ON_ALL_CASES, MARKS, Entry
from benchmarks.equal_cost.regression import FEW_SEEDS, N_SEEDS
from benchmarks.equal_cost.results import ADAPTIVE, CONDITIONS, RANDOM, log_errors, with_interval
from benchmarks.measure import table

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "adaptive.png"
_LINES = {
    "all cases": (Entry("all"), N_SEEDS, "#555555"),
    "rds, 10%": (RANDOM, N_SEEDS, "#0072b2"),
    "rds, 2%": (Entry("rds", 0.02), FEW_SEEDS, "#56b4e9"),
    "ids, 10%": (Entry("ids", 0.1), FEW_SEEDS, "#cc79a7"),
    "roids, 10%": (Entry("roids", 0.1), FEW_SEEDS, "#009e73"),
    "adaptive": (ADAPTIVE, N_SEEDS, "#d55e00"),
}


def run() -> str:
    logs = {name: log_errors(entry, HELD_OUT, n) for name, (entry, n, _) in _LINES.items()}
    _draw(logs)
    goals = logs["all cases"].mean(axis=(1, 2))[:, -1]
    rows = [
        [name, *map(_share_to_reach, logs[name].mean(axis=(1, 2)), goals)]
        for name in reversed(_LINES)
        if name != "all cases"
    ]
    header = ["share of the evaluations to reach the final error of all cases", *CONDITIONS]
    return "\n\n".join(
        [
            "![Test error against evaluations for each sampler](../images/adaptive.png)",
            f"These are the held-out problems in the `paper` engine, with {N_SEEDS} seeds for "
            f"`adaptive`, `rds` at 10% and all cases, and {FEW_SEEDS} for the others.",
            table(header, rows),
        ]
    )


def _share_to_reach(curve: Floats, goal: float) -> str:
    if curve[0] <= goal or curve.min() > goal:
        return f"under {MARKS[0]}" if curve[0] <= goal else "not reached"
    at = int(np.argmax(curve <= goal))
    return f"{np.exp(np.interp(goal, curve[[at, at - 1]], np.log(MARKS)[[at, at - 1]])):.2f}"


def _draw(logs: dict[str, Floats]) -> None:
    figure = Figure(figsize=(10.5, 3.9), layout="constrained")
    panels = figure.subplots(1, len(CONDITIONS), sharey=True)
    costs = GENERATIONS_ON_ALL_CASES * np.array(MARKS)
    for condition, axes in enumerate(panels):
        for name, (_, _, colour) in _LINES.items():
            at_marks = np.moveaxis(logs[name][condition], -1, 0)
            mean, low, high = np.array([with_interval(each) for each in at_marks]).T
            axes.plot(costs, mean, color=colour, label=name, lw=2.4 if name == "adaptive" else 1.3)
            axes.fill_between(costs, low, high, color=colour, alpha=0.15, lw=0)
        axes.set(xscale="log", yscale="log", title=CONDITIONS[condition])
        axes.set(xticks=[1, 2, 5, 10, 25], yticks=[0.1, 0.2, 0.3, 0.5, 1])
        for axis in (axes.xaxis, axes.yaxis):
            axis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    panels[0].set_ylabel("test MSE, with 95% intervals")
    panels[1].set_xlabel("evaluations, in generations on all cases")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(PICTURE, dpi=110)
