"""Data sets: tables uploaded once, for any number of runs and studies."""

import os
from pathlib import Path
from typing import Any, Unpack

from roids_client._calls import Call, get, post_file
from roids_client._drivers import AsyncDriver, Driver
from roids_client._flow import delete, fetch, fetch_all
from roids_client._handle import path_of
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


class Datasets:
    """`client.datasets`."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def create(self, file: File, **options: Unpack[TableOptions]) -> DatasetInfo:
        """Upload a text, xlsx, Parquet or ARFF file. The default target is its last column."""
        return self._driver.run(fetch(_upload(_COLLECTION, file, options), DatasetInfo))

    def preview(self, file: File, **options: Unpack[TableOptions]) -> DatasetPreview:
        """How each of the file's columns would be read. Nothing is stored."""
        return self._driver.run(fetch(_upload(_PREVIEW, file, options), DatasetPreview))

    def get(self, id: str) -> DatasetInfo:
        return self._driver.run(fetch(get(path_of(_COLLECTION, id)), DatasetInfo))

    def delete(self, id: str) -> None:
        self._driver.run(delete(path_of(_COLLECTION, id)))

    def list(self) -> list[DatasetInfo]:
        """All data sets, newest first."""
        return self._driver.run(fetch_all(_COLLECTION, DatasetPage))


class AsyncDatasets:
    """`Datasets`, awaited."""

    def __init__(self, driver: AsyncDriver) -> None:
        self._driver = driver

    async def create(self, file: File, **options: Unpack[TableOptions]) -> DatasetInfo:
        return await self._driver.run(fetch(_upload(_COLLECTION, file, options), DatasetInfo))

    async def preview(self, file: File, **options: Unpack[TableOptions]) -> DatasetPreview:
        return await self._driver.run(fetch(_upload(_PREVIEW, file, options), DatasetPreview))

    async def get(self, id: str) -> DatasetInfo:
        return await self._driver.run(fetch(get(path_of(_COLLECTION, id)), DatasetInfo))

    async def delete(self, id: str) -> None:
        await self._driver.run(delete(path_of(_COLLECTION, id)))

    async def list(self) -> list[DatasetInfo]:
        return await self._driver.run(fetch_all(_COLLECTION, DatasetPage))
