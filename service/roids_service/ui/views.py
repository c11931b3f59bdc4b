"""What the dashboard's pages need beyond the API."""

from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, get_args

from fastapi import APIRouter

from roids.errors import RoidsError
from roids_service.api.requests.parameters import TheDatasets, TheRuns, TheStudies
from roids_service.errors import NotFoundError
from roids_wire.runs import ModelFormat

if TYPE_CHECKING:
    from roids.expression.model import Model

router = APIRouter(prefix="/ui/views", include_in_schema=False)


@router.get("/runs/{id}/table")
def run_table(id: str, runs: TheRuns, datasets: TheDatasets) -> dict[str, Any]:
    """From the run's own copy, which outlasts its data set."""
    table = runs.results(id).dataset().source
    name, warnings = None, [detail for _, detail in table.warnings]
    if dataset_id := runs.store.get(id).dataset_id:
        with suppress(NotFoundError):
            dataset = datasets.store.get(dataset_id)
            # A table that an earlier release stored has its warnings only in the data set.
            name, warnings = dataset.name, warnings or [each.detail for each in dataset.warnings]
    return {
        "name": name,
        "n_rows": len(table.y),
        "warnings": warnings,
        "has_classes": bool(table.classes),
        table.weighting: table.weights is not None and (table.weights_name or True),
        "group": table.groups is not None and (table.group or True),
    }


@router.get("/runs/{id}/fit")
def run_fit(id: str, runs: TheRuns, size: int | None = None) -> dict[str, Any]:
    """All that is shown of one formula, in one reply, since a running search keeps changing it."""
    from roids.expression.curves import curves_of
    from roids.expression.export.text.mathml import mathml
    from roids.expression.prediction import used_columns
    from roids.report.assessment import constant_table
    from roids.report.measures.band import LEVEL

    model, data, assessment = runs.results(id).assessed(size)
    used, ranking = used_columns(model), assessment.form.ranking if assessment.form else []
    return {
        "mathml": mathml(model, assessment.digits),
        "size": model.size,
        "inputs": sorted({model.encoding.inputs[at].form for at in model.tree.inputs}),
        "target": model.encoding.target or runs.store.get(id).target or "y",
        "columns": [
            asdict(column) | {"is_used": position in used}
            for position, column in enumerate(model.encoding.columns)
        ],
        "exports": {
            each: _export(model, each, assessment.digits) for each in get_args(ModelFormat)
        },
        "interval": LEVEL if model.uncertainty and model.uncertainty.degrees else None,
        "has_file_rows": data.table.file_rows is not None,
        **asdict(replace(assessment, others=[], band=None, bands=[])),
        "along": next((curve.column for curve in curves_of(model)), None),
        "has_band": bool(assessment.bands),
        "constant_rows": constant_table(assessment)[1:],
        "rival_constants": [list(map(str, each.constants)) for each in ranking],
    }


@router.get("/datasets/{id}/jobs")
def dataset_jobs(id: str, datasets: TheDatasets) -> list[dict[str, Any]]:
    """The studies and single runs that keep the data set from being deleted."""
    return [asdict(job) for job in datasets.store.unfinished_jobs(id)]


@router.get("/studies/{id}")
def study_statistics(id: str, studies: TheStudies) -> dict[str, Any]:
    """The tables that the exports and the report have too."""
    found = studies.statistics(studies.get(id, tables=False))
    return {
        "verdict": found.tables.verdict,
        "caveats": found.tables.caveats,
        "verdicts": asdict(found.verdicts),
        "grids": [asdict(grid) for grid in found.grids],
        "settings": asdict(found.settings),
    }


def _export(model: "Model", format: ModelFormat, digits: int) -> dict[str, str]:
    try:
        return {
            "content": model.export(format, digits=digits if format in ("text", "latex") else None)
        }
    except RoidsError as error:
        return {"refusal": error.detail}
