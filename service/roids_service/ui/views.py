"""What the dashboard's pages need beyond the API."""

from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Depends

from roids_client.models.datasets import DatasetInfo
from roids_service.api.parameters import TheDatasets, TheRuns
from roids_service.api.uploads import Upload, read_upload
from roids_service.errors import NotFoundError

_DIGITS = 4

router = APIRouter(prefix="/ui/views", include_in_schema=False)


@router.post("/columns")
def file_columns(
    upload: Annotated[Upload, Depends(read_upload)], datasets: TheDatasets
) -> list[dict[str, Any]]:
    """Stores nothing."""
    return [asdict(column) for column in datasets.preview(upload.content)]


@router.get("/runs/{id}/dataset")
def run_dataset(id: str, runs: TheRuns, datasets: TheDatasets) -> DatasetInfo | None:
    """Null if the run has none, or it was deleted."""
    if dataset_id := runs.get(id).dataset_id:
        with suppress(NotFoundError):
            return datasets.get(dataset_id)
    return None


@router.get("/runs/{id}/fit")
def run_fit(id: str, runs: TheRuns, size: int | None = None) -> dict[str, Any]:
    from roids.expression.export.mathml import mathml
    from roids.report.assessment import assess

    findings = runs.findings(id)
    model, data = findings.model(size), findings.dataset()
    return {
        "mathml": mathml(model, _DIGITS),
        "text": model.export("text"),
        "has_file_rows": data.table.file_rows is not None,
        **asdict(assess(model, data)),
    }
