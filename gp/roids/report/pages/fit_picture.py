"""The picture of a fit, for the report, the dashboard and a paper."""

import textwrap
import threading
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullFormatter

from roids.errors import shortened
from roids.report.assessment import Assessment, Point
from roids.report.pages.pictures import STYLE, PictureFormat, saved

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#555555", "#882255", "#999933")
_MARKERS, _SUSPECT, _GREY = "osD^vP<>", "#d55e00", "#666666"
_MOST_NAMED, _MOST_NUMBERED = 16, 10
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# An SVG's words stay text, which can be edited and takes any script, and its ids are repeatable.
_STYLE = STYLE | {
    "svg.fonttype": "none",
    "svg.hashsalt": "fit",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 11),
    "legend.frameon": False,
}
_DRAWING = threading.Lock()  # Matplotlib's style is shared by all threads.


def fit_picture(assessment: Assessment, target: str, format: PictureFormat) -> bytes:
    """The rows with a curve and a band for each label, and under them the residuals."""
    with _DRAWING, matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(5, 4.4))
        if assessment.classes and not assessment.bands:
            key = _draw_classes(figure.add_subplot(), assessment, target)
        else:
            above, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
            key = _draw_rows(above, below, assessment)
            _name_axes(above, below, assessment, target)
            _scale_axes(above, below, assessment)
            _number_suspects(above, assessment)
            figure.align_ylabels()
        if key:
            signs, names = zip(*key, strict=True)
            columns = 2 if len(key) == 4 else 3 if max(map(len, names)) < 21 else 2
            figure.legend(signs, names, loc="outside upper center", ncols=columns, fontsize=8)
            figure.set_figheight(4.3 + 0.15 * len("\n".join(names).splitlines()) / columns)
        return saved(figure, format, 300)


def _shown(name: str, width: int) -> str:
    """A user's text. XML has no way to hold a control character."""
    return textwrap.fill("".join(c if c.isprintable() else " " for c in name), width)


def _places(points: list[Point], assessment: Assessment) -> Any:
    """Rows of x, the target, the residual and the known σ, with NaN for what is missing."""
    is_along = assessment.bands and assessment.bands[0].input
    rows = [(e.x if is_along else e.predicted, e.actual, e.residual, e.error) for e in points]
    return np.array(rows, float).reshape(-1, 4).T


def _draw_rows(above: Axes, below: Axes, assessment: Assessment) -> list[tuple[Any, str]]:
    """Gives the legend's entries."""
    bands, others, key = assessment.bands, assessment.others, list[tuple[Any, str]]()
    small: Any = {"ls": "none", "mew": 0.8, "ms": 4 if len(others) < 150 else 2.5}

    def dots(points: list[Point], **style: Any) -> Line2D:
        x, y, residuals, errors = _places(points, assessment)
        below.plot(x, residuals, **small | style)
        if np.isfinite(errors).any():
            above.errorbar(x, y, errors, fmt="none", ecolor=style["c"], elinewidth=0.8, capsize=2)
        return above.plot(x, y, **small | style)[0]

    labels = dict.fromkeys([*(each.label for each in bands), *(each.label for each in others)])
    for at, label in enumerate(labels):
        colour, marker = _COLOURS[at % 8], _MARKERS[(at + at // 8) % 8]
        own = [each for each in others if each.label == label]
        sign = dots([each for each in own if not each.is_test], c=colour, marker=marker)
        dots([each for each in own if each.is_test], c=colour, marker=marker, mfc="white")
        if 1 < len(labels) <= _MOST_NAMED:
            key.append((sign, _shown(shortened(label or "no label"), 30)))
        for band in (each for each in bands if each.label == label):
            middle, lower, upper = np.array([band.predicted, band.lower, band.upper], float)
            above.plot(band.x, middle, color=colour, linewidth=1.2, zorder=1)
            if len(bands) <= _MOST_NAMED:
                above.fill_between(band.x, lower, upper, color=colour, alpha=0.15, linewidth=0)
    shared = _COLOURS[0] if len(labels) == 1 else _GREY
    if 0 < len(bands) <= _MOST_NAMED:
        name = f"{bands[0].level:.0%} {'confidence' if assessment.classes else 'prediction'} band"
        key.append((Patch(color=shared, alpha=0.2, linewidth=0), name))
    if above.containers:
        key.append((above.errorbar([], [], [], fmt="none", ecolor=shared, capsize=2), "± 1 σ"))
    if any(each.is_test for each in others):
        key.append((dots([], c=shared, marker="o", mfc="white"), "held out"))
    if assessment.suspects:
        key.append((dots(assessment.suspects, c=_SUSPECT, marker="x", ms=6, mew=1.2), "suspect"))
    return key


def _name_axes(above: Axes, below: Axes, assessment: Assessment, target: str) -> None:
    target, along = shortened(target), assessment.bands and assessment.bands[0].input
    if assessment.classes:
        target = f"probability of {target} = {shortened(assessment.classes[1])}"
    elif assessment.noise == "binomial":
        target += " (share of the trials)"
    # A date's line in the legend says from which day it counts.
    dated = (line for line in assessment.legend if line.startswith(f"{along} counts from "))
    name = next(dated, shortened(along) if along else f"predicted {target}")
    above.set_ylabel(_shown(target, 36))
    below.set(xlabel=_shown(name, 62), ylabel="residual / σ")


def _scale_axes(above: Axes, below: Axes, assessment: Assessment) -> None:
    band = next(iter(assessment.bands), None)
    x, y, residuals, errors = _places(assessment.others + assessment.suspects, assessment)
    x = x[np.isfinite(x)]
    if band and band.is_log_x and band.x[0] == 0:
        # A dose of 0 stands left of a break, a step before the decade of the least other dose.
        least = 10 ** np.floor(np.log10(x[x > 0].min()))
        below.set_xscale("symlog", linthresh=least, linscale=0.6, subs=range(2, 10))
        below.set_xticks([at for at in below.get_xticks(minor=True) if at > least], minor=True)
        below.set_xlim(-least / 4, x.max() * (x.max() / least) ** 0.04)
        for axes in above, below:
            on_axis: Any = {"transform": axes.get_xaxis_transform(), "clip_on": False, "zorder": 3}
            axes.plot([0.45 * least, 0.55 * least], [0, 0], "w", lw=2, **on_axis)
            slash = [(-0.4, -1), (0.4, 1)]
            axes.plot([0.42 * least, 0.58 * least], [0, 0], "k", ls="", marker=slash, **on_axis)
    elif band and band.is_log_x:
        below.set_xscale("log")
    elif len(x) and np.ptp(x):  # A wrong target must not stretch the axis of the predictions.
        below.set_xlim(x.min() - np.ptp(x) / 25, x.max() + np.ptp(x) / 25)
        below.locator_params("x", nbins=4 if np.abs(x).max() > 1e5 else 7, steps=[1, 2, 5, 10])
    if band and band.is_log_y:
        above.set_yscale("log")
    elif reach := np.ptp(y) + np.nan_to_num(errors).max():  # Nor may a pole flatten the rows.
        low, high = above.get_ylim()
        above.set_ylim(max(low, y.min() - reach), min(high, y.max() + reach))
    below.axhline(0, color=_GREY, linewidth=0.6, zorder=0)
    if (worst := np.nanmax(np.abs(residuals), initial=2)) > 20:
        top = 10 ** np.floor(np.log10(worst)) if worst > 100 else worst // 10 * 10
        below.set_yscale("symlog", linthresh=3, linscale=np.log10(worst) / 1.5)
        below.set_yticks([-top, -3, 0, 3, top])
        below.tick_params("y", which="minor", left=False)
        worst *= 2
    below.set_ylim(-1.25 * worst, 1.25 * worst)
    for axis in below.xaxis, below.yaxis, above.yaxis:
        if axis.get_scale() != "linear":  # The usual labels are TeX, which is switched off.
            axis.set_major_formatter(lambda value, _: _tick(value))
            axis.set_minor_formatter(NullFormatter())


def _tick(value: float) -> str:
    if not value or 1e-3 <= abs(value) <= 1e4:
        return f"{value:g}".replace("-", "−")
    return "−" * int(value < 0) + "10" + str(round(np.log10(abs(value)))).translate(_RAISED)


def _number_suspects(above: Axes, assessment: Assessment) -> None:
    """The worst come first, and a number that would cover another is left out."""
    worst, taken = assessment.suspects[:_MOST_NUMBERED], list[Any]()
    for each, place in zip(worst, _places(worst, assessment)[:2].T, strict=True):
        spot = (above.transScale + above.transLimits).transform(place)
        if np.isfinite(spot).all() and all((abs(spot - at) > (0.07, 0.04)).any() for at in taken):
            above.annotate(str(each.row), place, (4, 2), textcoords="offset points", size=7)
            taken.append(spot)


def _draw_classes(axes: Axes, assessment: Assessment, target: str) -> list[tuple[Any, str]]:
    points = assessment.others + assessment.suspects
    names = [f"{shortened(target)} = {shortened(each)}" for each in assessment.classes or ()]
    groups = [[p.predicted or 0 for p in points if p.actual == code] for code in (0, 1)]
    axes.hist(groups, bins=10, range=(0, 1), color=_COLOURS[:2])
    axes.set(xlabel=_shown(f"predicted probability of {names[1]}", 60), ylabel="rows")
    return [(bars, _shown(name, 30)) for bars, name in zip(axes.containers, names, strict=True)]
