"""A fit as one self-contained HTML page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from roids.errors import InvalidInputError
from roids.expression.export.text.mathml import mathml
from roids.expression.model import Model
from roids.report.assessment import Assessment, constant_table, error_table, suspect_table
from roids.report.measures.constants import CAVEAT
from roids.report.pages.fit_picture import fit_picture
from roids.report.pages.pictures import PictureFormat, data_url
from roids.report.pages.templates import render


@dataclass(frozen=True)
class FitReport:
    """`front` has a header and a row for each model, and `notes` say how the fit was made."""

    title: str
    target: str
    model: Model
    assessment: Assessment
    front: Sequence[Sequence[str]]
    notes: Sequence[str]

    def page(self) -> str:
        return render(
            "report/pages/fit_page.html",
            **vars(self),
            typeset=mathml(self.model, self.assessment.digits),
            pictures={
                each: data_url(fit_picture(self.assessment, self.target, each), each)
                for each in get_args(PictureFormat)
            },
            spreadsheet=self._spreadsheet(),
            errors=error_table(self.assessment),
            constants=constant_table(self.assessment),
            caveat=CAVEAT,
            suspects=suspect_table(self.assessment),
        )

    def _spreadsheet(self) -> str | None:
        try:
            return self.model.export("spreadsheet")
        except InvalidInputError:  # Too long for a cell.
            return None
