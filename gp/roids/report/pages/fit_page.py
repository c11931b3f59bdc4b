"""A fit as one self-contained HTML page."""

from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from roids.errors import InvalidInputError, shortened
from roids.expression.export.text.mathml import mathml
from roids.expression.model import Model
from roids.report.assessment import Assessment, constant_texts, error_table, suspect_table
from roids.report.measures.constants import CAVEAT
from roids.report.pages.pictures import STYLE, Picture, png
from roids.report.pages.templates import render


@dataclass(frozen=True)
class FitReport:
    """`front` has each model's size and training MSE, and `notes` say how the fit was made."""

    title: str
    target: str
    model: Model
    assessment: Assessment
    front: Sequence[tuple[int, float | None]]
    notes: Sequence[str]

    def page(self) -> str:
        with matplotlib.rc_context(STYLE):
            drawing = Figure(figsize=(7.6, 3.6))
            is_histogram = self.assessment.classes and not self.assessment.band
            draw = self._draw_classes if is_histogram else self._draw_rows
            draw(drawing.add_subplot(1, 2, 1))
            self._draw_front(drawing.add_subplot(1, 2, 2))
            picture = Picture(png(drawing), "The rows beside the formula, and error against size")
        return render(
            "report/pages/fit_page.html",
            **vars(self),
            typeset=mathml(self.model, self.assessment.digits),
            picture=picture,
            spreadsheet=self._spreadsheet(),
            errors=error_table(self.assessment),
            constants=constant_texts(self.assessment),
            caveat=CAVEAT,
            suspects=suspect_table(self.assessment),
        )

    def _spreadsheet(self) -> str | None:
        try:
            return self.model.export("spreadsheet")
        except InvalidInputError:  # Too long for a cell.
            return None

    def _draw_classes(self, axes: Axes) -> None:
        points, classes = self.assessment.others + self.assessment.suspects, self.assessment.classes
        groups = [[p.predicted or 0 for p in points if p.actual == code] for code in (0, 1)]
        axes.hist(groups, bins=10, range=(0, 1), color=["#56b4e9", "#d55e00"])
        axes.set(title=shortened(self.target), xlabel="predicted probability", ylabel="rows")
        axes.legend(
            axes.containers, [f" {shortened(each)}" for each in classes or ()], frameon=False
        )

    def _draw_rows(self, axes: Axes) -> None:
        """Against the formula's only input, or else against its predictions."""
        others, band = self.assessment.others, self.assessment.band
        along = band and band.input
        groups = (
            ("used in the fit", [each for each in others if not each.is_test], "#0072b2", "."),
            ("test", [each for each in others if each.is_test], "#1b1f24", "+"),
            ("suspect", self.assessment.suspects, "#d55e00", "x"),
        )
        for label, points, colour, marker in groups:
            if points:
                x = np.array([each.x if along else each.predicted for each in points], float)
                axes.plot(x, [p.actual for p in points], marker, color=colour, label=label, ms=5)
        if band:
            middle, lower, upper = np.array([band.predicted, band.lower, band.upper], float)
            label = f"{band.level:.0%} interval"
            axes.fill_between(band.x, lower, upper, color="#cfe8f7", label=label, zorder=0)
            axes.plot(band.x, middle, color="#555555", linewidth=1, zorder=1)
            axes.set_xscale("log" if band.is_log_x else "linear")
            axes.set_yscale("log" if band.is_log_y else "linear")
        classes = self.assessment.classes
        axes.set(
            title=shortened(self.target),
            xlabel=shortened(along or "predicted"),
            ylabel=f"probability of {shortened(classes[1])}" if classes else "actual",
        )
        axes.legend(frameon=False)

    def _draw_front(self, axes: Axes) -> None:
        errors = {size: error for size, error in self.front if error is not None}
        axes.plot(list(errors), list(errors.values()), ".-", color="#0072b2")
        if (size := self.model.size) in errors:
            axes.plot(size, errors[size], "o", color="#d55e00", label="this formula")
            axes.legend(frameon=False)
        axes.set(title="Other formulas found", xlabel="size in nodes", ylabel="training MSE")
