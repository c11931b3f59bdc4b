"""Studies as one self-contained HTML page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from roids.data.problems.sources import SOURCES
from roids.report.pages.pictures import Picture
from roids.report.pages.templates import render
from roids.study.analysis.inclusion import Inclusion
from roids.study.analysis.results import StudyResults
from roids.study.analysis.statistics import Summary
from roids.study.analysis.verdicts import overall_verdict
from roids.study.output import figures
from roids.study.output.embedding import can_embed, embedded
from roids.study.output.tables import Grid, grids, settings_grid, verdict_grid
from roids.study.paper.design import Part

_MOST_PANELS = 12


@dataclass(frozen=True)
class Section:
    study: StudyResults
    part: Part | None  # The part of the paper that the study repeats.
    grids: Sequence[Grid]
    verdict: str
    verdicts: Grid  # By problem.
    settings: Grid
    box_plots: list[Picture] = field(default_factory=list)
    maps: list[Picture] = field(default_factory=list)
    unmapped: list[str] = field(default_factory=list)  # Problems that need UMAP.


def section_of(study: StudyResults, summary: Summary, part: Part | None = None) -> Section:
    section = Section(
        study,
        part,
        grids(study, summary, part.published if part else None),
        overall_verdict(study, summary),
        verdict_grid(study, summary),
        settings_grid(study),
    )
    met = list(dict.fromkeys(problem for problem, _ in summary.medians))
    for start in range(0, len(met), _MOST_PANELS):
        problems = met[start : start + _MOST_PANELS]
        description = f"Box plots of the test MSE on {', '.join(problems)}"
        section.box_plots.append(Picture(figures.box_plots(study, problems), description))
    for problem, inclusion in study.inclusion.items():
        if inclusion.X.shape[1] == 1 or can_embed():
            section.maps.append(_map(problem, inclusion))
        else:
            section.unmapped.append(problem)
    return section


def report_page(title: str, sections: Sequence[Section], verdicts: Grid | None = None) -> str:
    problems = {problem for section in sections for problem in section.study.problems}
    sources = [source for source in SOURCES if source.name in problems]
    return render(
        "study/report.html", title=title, sections=sections, verdicts=verdicts, sources=sources
    )


def _map(problem: str, inclusion: Inclusion) -> Picture:
    if inclusion.X.shape[1] == 1:
        points, labels = np.column_stack([inclusion.X, inclusion.y]), ("x", "y")
    else:
        points, labels = embedded(inclusion), ("UMAP 1", "UMAP 2")
    runs = "one run" if inclusion.n_runs == 1 else f"{inclusion.n_runs} runs"
    png = figures.inclusion_map(f"{problem}, {runs}", inclusion, points, labels)
    return Picture(png, f"How often each method included each row of {problem}")
