"""The picture of a fit, for the report, the dashboard and a paper."""

import itertools
import threading
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from roids.errors import shortened
from roids.report.assessment import Assessment, Point
from roids.report.pages.pictures import STYLE, PictureFormat, saved

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#555555", "#882255", "#999933")
_MARKERS, _SUSPECT = "osD^vP<>", "#d55e00"
_MOST_NAMED, _MOST_NUMBERED = 8, 10
_DRAWING = threading.Lock()  # Matplotlib's style is shared by all threads.


def fit_picture(assessment: Assessment, target: str, format: PictureFormat) -> bytes:
    """The rows with a curve and a band for each label, and under them the residuals."""
    with _DRAWING, matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(5.6, 4.6))
        if assessment.classes and not assessment.bands:
            _draw_classes(figure.add_subplot(), assessment)
        else:
            above, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
            _draw_rows(above, below, assessment)
            _name_axes(above, below, assessment, shortened(target))
        return saved(figure, format, 300)


def _draw_rows(above: Axes, below: Axes, assessment: Assessment) -> None:
    bands, size = assessment.bands, 4 if len(assessment.others) < 300 else 2
    is_along, entries = bool(bands and bands[0].input), []

    def dots(points: list[Point], **style: Any) -> object:
        rows = [(e.x if is_along else e.predicted, e.actual, e.residual, e.error) for e in points]
        x, y, residuals, errors = np.array(rows, float).reshape(-1, 4).T
        own = {"linestyle": "none", "markersize": size, "markeredgewidth": 0.8, **style}
        below.plot(x, residuals, **own)
        if np.isfinite(errors).any():
            above.errorbar(x, y, errors, fmt="none", ecolor=own["color"], elinewidth=0.8, capsize=2)
        return above.plot(x, y, **own)[0]

    labels = dict.fromkeys([*(each.label for each in bands), *(e.label for e in assessment.others)])
    for label, colour, marker in zip(labels, itertools.cycle(_COLOURS), itertools.cycle(_MARKERS)):
        own = [each for each in assessment.others if each.label == label]
        shown = dots([each for each in own if not each.is_test], color=colour, marker=marker)
        held = dots(
            [each for each in own if each.is_test], color=colour, marker=marker, mfc="white"
        )
        entries += [(shown, shortened(label))] if label and len(labels) <= _MOST_NAMED else []
        for band in (each for each in bands if each.label == label):
            middle, lower, upper = np.array([band.predicted, band.lower, band.upper], float)
            above.plot(band.x, middle, color=colour, linewidth=1.2, zorder=1)
            if len(bands) <= _MOST_NAMED:
                shade = above.fill_between(
                    band.x, lower, upper, color=colour, alpha=0.15, linewidth=0
                )
                kind = "confidence" if assessment.classes else "prediction"
                entries += [(shade, f"{band.level:.0%} {kind} band")] * (band is bands[-1])
    entries += [(held, "held out")] * any(each.is_test for each in assessment.others)
    if assessment.suspects:
        entries.append(
            (dots(assessment.suspects, color=_SUSPECT, marker="x", markersize=6), "suspect")
        )
    for each in assessment.suspects if len(assessment.suspects) <= _MOST_NUMBERED else ():
        place = each.x if is_along else each.predicted
        if place is not None:
            above.annotate(
                str(each.row), (place, each.actual), (4, 2), textcoords="offset points", size=7
            )
    if entries:
        above.legend(*zip(*entries, strict=True), frameon=False)


def _name_axes(above: Axes, below: Axes, assessment: Assessment, target: str) -> None:
    band, classes = next(iter(assessment.bands), None), assessment.classes
    share = "share of " * (assessment.noise == "binomial")
    above.set_ylabel(
        f"probability of {target} = {shortened(classes[1])}" if classes else share + target
    )
    below.set(
        xlabel=shortened((band and band.input) or f"predicted {target}"), ylabel="residual ÷ σ"
    )
    below.axhline(0, color="#888888", linewidth=0.6, zorder=0)
    if band and band.is_log_x and band.x[0] == 0:
        doses = [each.x for each in assessment.others + assessment.suspects if each.x]
        least = 10 ** np.floor(np.log10(min(doses)))
        below.set_xscale("symlog", linthresh=least, linscale=0.6)
        below.set_xlim(left=-least / 6)
    elif band and band.is_log_x:
        below.set_xscale("log")
    if band and band.is_log_y:
        above.set_yscale("log")
    for axis in below.xaxis, above.yaxis:
        if (
            axis.get_scale() != "linear"
        ):  # The usual labels are TeX, which users' names must not be.
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())


def _draw_classes(axes: Axes, assessment: Assessment) -> None:
    points, classes = assessment.others + assessment.suspects, assessment.classes or ("", "")
    groups = [[p.predicted or 0 for p in points if p.actual == code] for code in (0, 1)]
    axes.hist(groups, bins=10, range=(0, 1), color=[_COLOURS[4], _SUSPECT])
    axes.set(xlabel=f"predicted probability of {shortened(classes[-1])}", ylabel="rows")
    axes.legend(axes.containers, [f" {shortened(each)}" for each in classes], frameon=False)
