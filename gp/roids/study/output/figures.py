"""A study's figures, as PNG files."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from roids.errors import shortened
from roids.report.pages.pictures import STYLE, saved
from roids.study.analysis.inclusion import Inclusion
from roids.study.analysis.results import StudyResults

_COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#999999")
_OWN_COLOURS = {
    "rds": _COLOURS[0],
    "ids": _COLOURS[1],
    "roids": _COLOURS[2],
    "lof_ids": _COLOURS[3],
}
_PANEL_INCHES = 2.7
_LONG_LABELS = 30


def box_plots(study: StudyResults, problems: Sequence[str]) -> bytes:
    """The test errors of each method, in a panel for each problem."""
    n_columns = min(len(problems), 3 if len(problems) % 3 == 0 else 4)
    n_rows = -(-len(problems) // n_columns)
    colours = [_COLOURS[number % len(_COLOURS)] for number in range(len(study.methods))]
    if set(study.methods) <= _OWN_COLOURS.keys():
        colours = [_OWN_COLOURS[method] for method in study.methods]
    with matplotlib.rc_context(STYLE):
        width = max(_PANEL_INCHES, 0.35 * len(study.methods))
        figure = Figure(figsize=(width * n_columns, _PANEL_INCHES * n_rows))
        for number, problem in enumerate(problems):
            axes = figure.add_subplot(n_rows, n_columns, number + 1, title=shortened(problem))
            errors = [study.test_errors(problem, method) for method in study.methods]
            drawn = axes.boxplot(
                [each[np.isfinite(each)] for each in errors],
                tick_labels=[shortened(method) for method in study.methods],
                showfliers=False,
                patch_artist=True,
                widths=0.6,
                medianprops={"color": "black"},
            )
            for box, colour in zip(drawn["boxes"], colours, strict=True):
                box.set_facecolor(colour)
            if sum(map(len, study.methods)) > _LONG_LABELS:
                axes.tick_params(axis="x", labelrotation=40, labelrotation_mode="xtick")
            if number % n_columns == 0:
                axes.set_ylabel("test MSE")
        return saved(figure)


def inclusion_map(
    problem: str, inclusion: Inclusion, points: NDArray[np.float64], labels: tuple[str, str]
) -> bytes:
    """The rows at `points`, coloured by how often each method included them."""
    n_columns = min(len(inclusion.shares), 4)
    n_rows = -(-len(inclusion.shares) // n_columns)
    x, y = points.T
    size = 16 if len(points) <= 400 else 6
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(_PANEL_INCHES * n_columns + 0.9, _PANEL_INCHES * n_rows))
        figure.suptitle(shortened(problem), fontweight="bold")
        for number, (method, shares) in enumerate(inclusion.shares.items()):
            axes = figure.add_subplot(n_rows, n_columns, number + 1, title=shortened(method))
            unused = np.isnan(shares)
            axes.scatter(
                x[unused], y[unused], s=size, c="none", edgecolors="#bbbbbb", linewidths=0.6
            )
            order = np.argsort(shares)[: np.count_nonzero(~unused)]  # The favourites on top.
            dots = axes.scatter(
                x[order], y[order], s=size, c=shares[order], cmap="plasma_r", vmin=0, vmax=1
            )
            axes.set(xlabel=labels[0], ylabel=labels[1] if number % n_columns == 0 else "")
        figure.colorbar(dots, ax=figure.axes, label="share of subsets")
        return saved(figure)
