"""What the dashboard's pages need beyond the API."""

from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, get_args

from fastapi import APIRouter, Depends

from roids.errors import RoidsError
from roids_client.models.datasets import DatasetInfo
from roids_client.models.runs import ModelFormat
from roids_service.api.parameters import TheDatasets, TheRuns, TheStudies
from roids_service.api.uploads import Upload, read_upload
from roids_service.datasets import UploadFields
from roids_service.errors import NotFoundError

if TYPE_CHECKING:
    from roids.expression.model import Model

router = APIRouter(prefix="/ui/views", include_in_schema=False)


@router.post("/columns")
def file_columns(
    upload: Annotated[Upload[UploadFields], Depends(read_upload)], datasets: TheDatasets
) -> list[dict[str, Any]]:
    """Stores nothing."""
    return [each.model_dump() for each in datasets.preview(upload.content, upload.fields).columns]


@router.get("/runs/{id}/dataset")
def run_dataset(id: str, runs: TheRuns, datasets: TheDatasets) -> DatasetInfo | None:
    """Null if the run has none, or it was deleted."""
    if dataset_id := runs.get(id).dataset_id:
        with suppress(NotFoundError):
            return datasets.get(dataset_id)
    return None


@router.get("/runs/{id}/fit")
def run_fit(id: str, runs: TheRuns, size: int | None = None) -> dict[str, Any]:
    """All that is shown of one formula, in one reply, since a running search keeps changing it."""
    from roids.expression.export.mathml import mathml

    model, data, assessment = runs.findings(id).assessed(size)
    return {
        "mathml": mathml(model, assessment.digits),
        "size": model.size,
        "exports": {format: _export(model, format) for format in get_args(ModelFormat)},
        "has_file_rows": data.table.file_rows is not None,
        **asdict(assessment),
    }


@router.get("/datasets/{id}/jobs")
def dataset_jobs(id: str, datasets: TheDatasets) -> list[dict[str, Any]]:
    """The studies and single runs that keep the data set from being deleted."""
    return [asdict(job) for job in datasets.unfinished_jobs(id)]


@router.get("/studies/{id}")
def study_findings(id: str, studies: TheStudies) -> dict[str, Any]:
    """The tables that the exports and the report have too."""
    found = studies.findings(studies.get(id, tables=False))
    return {
        "verdict": found.tables.verdict,
        "caveats": found.tables.caveats,
        "verdicts": asdict(found.verdicts),
        "grids": [asdict(grid) for grid in found.grids],
        "settings": asdict(found.settings),
    }


def _export(model: "Model", format: ModelFormat) -> dict[str, str]:
    try:
        return {"content": model.export(format)}
    except RoidsError as error:
        return {"refusal": error.detail}
