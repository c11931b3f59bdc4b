"""The routes under `/datasets`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from roids_service.api.heavy_calls import heavy_reply
from roids_service.api.replies.problems import problems
from roids_service.api.requests.parameters import Key, PageQuery, TheDatasets
from roids_service.api.requests.uploads import Upload, read_upload, request_body
from roids_service.datasets import UploadFields
from roids_wire.datasets import DatasetInfo, DatasetPage, DatasetPreview

router = APIRouter(tags=["datasets"], responses=problems(422, 503))


@router.post(
    "/datasets",
    status_code=201,
    response_model=DatasetInfo,
    responses=problems(409, 413, 429),
    openapi_extra=request_body(UploadFields),
)
async def create_dataset(
    request: Request,
    upload: Annotated[Upload[UploadFields], Depends(read_upload)],
    datasets: TheDatasets,
    key: Key = None,
) -> Response:
    """Read a table from a file, and keep it for runs and studies."""
    return await heavy_reply(
        request, datasets.create, upload.content, upload.fields, key, status=201
    )


@router.post(
    "/datasets/preview",
    response_model=DatasetPreview,
    responses=problems(413, 429),
    openapi_extra=request_body(UploadFields),
)
async def preview_dataset(
    request: Request,
    upload: Annotated[Upload[UploadFields], Depends(read_upload)],
    datasets: TheDatasets,
) -> Response:
    """How each of a file's columns would be read. Nothing is stored."""
    return await heavy_reply(request, datasets.preview, upload.content, upload.fields)


@router.get("/datasets")
def list_datasets(query: Annotated[PageQuery, Query()], datasets: TheDatasets) -> DatasetPage:
    """The data sets, newest first."""
    return datasets.store.page(query.limit, query.cursor)


@router.get("/datasets/{id}", responses=problems(404))
def get_dataset(id: str, datasets: TheDatasets) -> DatasetInfo:
    """What was read from the file."""
    return datasets.store.get(id)


@router.delete("/datasets/{id}", status_code=204, responses=problems(404, 409))
def delete_dataset(id: str, datasets: TheDatasets) -> None:
    """Refused while a run on it has not ended. Ended runs keep its rows until they are deleted."""
    datasets.store.delete(id)
