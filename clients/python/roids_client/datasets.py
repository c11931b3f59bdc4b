"""Data sets: tables uploaded once, for any number of runs and studies."""

import os
from collections.abc import Sequence
from pathlib import Path

from roids_client._calls import get, post_file
from roids_client._drivers import AsyncDriver, Driver
from roids_client._flow import Flow, delete, fetch, fetch_all
from roids_client._handle import path_of
from roids_client.models.datasets import DatasetInfo, DatasetPage

_COLLECTION = "/datasets"


def _create(
    file: str | os.PathLike[str], target: str | None, drop: Sequence[str]
) -> Flow[DatasetInfo]:
    fields = {"target": target, "drop": [drop] if isinstance(drop, str) else list(drop)}
    return fetch(post_file(_COLLECTION, Path(file), fields), DatasetInfo)


class Datasets:
    """`client.datasets`."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def create(
        self, file: str | os.PathLike[str], *, target: str | None = None, drop: Sequence[str] = ()
    ) -> DatasetInfo:
        """Upload a CSV, TSV, xlsx or Parquet file. The target is its last column, unless named."""
        return self._driver.run(_create(file, target, drop))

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

    async def create(
        self, file: str | os.PathLike[str], *, target: str | None = None, drop: Sequence[str] = ()
    ) -> DatasetInfo:
        return await self._driver.run(_create(file, target, drop))

    async def get(self, id: str) -> DatasetInfo:
        return await self._driver.run(fetch(get(path_of(_COLLECTION, id)), DatasetInfo))

    async def delete(self, id: str) -> None:
        await self._driver.run(delete(path_of(_COLLECTION, id)))

    async def list(self) -> list[DatasetInfo]:
        return await self._driver.run(fetch_all(_COLLECTION, DatasetPage))
