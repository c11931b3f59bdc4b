"""The files of a reproduction of the paper."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from roids.study.analysis.results import StudyResults
from roids.study.analysis.statistics import summarize
from roids.study.output import exports
from roids.study.paper.claims import verdicts
from roids.study.paper.design import PARTS
from roids.study.report import report_page, section_of

_TITLE = "The ROIDS paper, reproduced"


def write_files(folder: Path, results: Mapping[str, StudyResults]) -> str:
    """`results` is keyed like PARTS. Gives the tables as Markdown."""
    studies = {key: replace(study, name=key) for key, study in results.items()}
    summaries = {key: summarize(study) for key, study in studies.items()}
    sections = [section_of(study, summaries[key], PARTS[key]) for key, study in studies.items()]
    claims = verdicts(summaries)
    titled = [
        replace(grid, caption=f"{PARTS[section.study.name].title}. {grid.caption}")
        for section in sections
        for grid in section.grids
    ]
    files = {
        "runs.csv": exports.runs_csv(trial for study in studies.values() for trial in study.trials),
        "summary.csv": exports.summary_csv(
            (study, summaries[key]) for key, study in studies.items()
        ),
        "tables.md": exports.markdown([*titled, claims]),
        "tables.tex": exports.latex(titled),
        "report.html": report_page(_TITLE, sections, claims),
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8", newline="")
    return files["tables.md"]
