"""Data sets: tables uploaded once, for any number of runs and studies."""

import os
from pathlib import Path
from typing import Any, Unpack

from roids_client._calls import Call, get, post_file
from roids_client._flow import Flow, delete, fetch, fetch_all
from roids_client._handle import path_of
from roids_client._operation import Awaited, Blocking, operation
from roids_client.options import TableOptions
from roids_wire.datasets import DatasetInfo, DatasetPage, DatasetPreview

File = str | os.PathLike[str]

_COLLECTION, _PREVIEW = "/datasets", "/datasets/preview"


def _upload(path: str, file: File, options: TableOptions) -> Call:
    fields: dict[str, Any] = dict(options)
    drop, kinds = fields.pop("drop", ()), fields.pop("kinds", None) or {}
    fields["drop"] = [drop] if isinstance(drop, str) else list(drop)
    fields["kind"] = [f"{name}={kind}" for name, kind in kinds.items()]
    return post_file(path, Path(file), fields)


class _Datasets:
    def __init__(self, driver: object) -> None:
        self._connection = driver

    @operation
    def create(self, file: File, **options: Unpack[TableOptions]) -> Flow[DatasetInfo]:
        """Upload the text, xlsx, Parquet or ARFF file at the path `file`.

        Args:
            target: The column to predict: by default the last.
            drop: Columns to leave out.
            weights, sigma, trials: A column of the rows' weights, known σ or numbers of trials.
            group: A column of subjects, batches or sites, each of which is held out whole.
            kinds: By column name: "number", "category" or a kind of date.
            encoding, sheet: A text's encoding if it is not UTF-8, and a workbook's sheet.
        """
        return fetch(_upload(_COLLECTION, file, options), DatasetInfo)

    @operation
    def preview(self, file: File, **options: Unpack[TableOptions]) -> Flow[DatasetPreview]:
        """How `create` would read each column of `file`, with these options. Nothing is stored."""
        return fetch(_upload(_PREVIEW, file, options), DatasetPreview)

    @operation
    def get(self, id: str) -> Flow[DatasetInfo]:
        """The one with this `id`."""
        return fetch(get(path_of(_COLLECTION, id)), DatasetInfo)

    @operation
    def delete(self, id: str) -> Flow[None]:
        """Forget the one with this `id`."""
        return delete(path_of(_COLLECTION, id))

    @operation
    def list(self) -> Flow[list[DatasetInfo]]:
        """All data sets, newest first."""
        return fetch_all(_COLLECTION, DatasetPage)


class Datasets(_Datasets, Blocking):
    """`client.datasets`."""


class AsyncDatasets(_Datasets, Awaited):
    """`Datasets`, awaited."""
