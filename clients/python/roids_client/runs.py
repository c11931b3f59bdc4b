"""Runs: searches for a formula, carried out by the server's workers."""

import warnings
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from roids_client._calls import get, given, post, post_file
from roids_client._drivers import AsyncDriver, Driver
from roids_client._events import EventReader
from roids_client._flow import Flow, delete, fetch, fetch_all
from roids_client._job import Job
from roids_client._tables import cells_of, names_of, run_data
from roids_client.datasets import File
from roids_client.exceptions import RunFailedError
from roids_client.options import FileOptions, RunOptions
from roids_wire.arrays import Floats
from roids_wire.assessment import Assessment
from roids_wire.runs import (
    FilePrediction,
    Front,
    FrontModel,
    GenerationRecord,
    HistoryPage,
    ModelFormat,
    Prediction,
    RunCaseCounts,
    RunData,
    RunInfo,
    RunPage,
    Status,
)


class _RunFlows(RunInfo, Job):
    _collection: ClassVar[str] = "/runs"

    @classmethod
    def _create(cls, options: RunOptions, driver: object) -> Flow[Self]:
        body = given(options)
        data = {name: body.pop(name) for name in RunData.model_fields if name in body}
        return cls._open(post(cls._collection, {"data": run_data(data), **body}, once=True), driver)

    @classmethod
    def _list(
        cls, ids: Sequence[str] | None, limit: int | None, driver: object, **filters: str | None
    ) -> Flow[list[Self]]:
        if ids is not None and not ids:
            return []
        runs = yield from fetch_all(cls._collection, RunPage, limit, id=ids, **filters)
        return [cls._of(run, driver) for run in runs]

    def _wait(self, timeout: float | None) -> Flow[Self]:
        yield from self._poll(timeout)
        self._raise_if_failed()
        return self

    def _finish_events(self, reader: EventReader) -> None:
        for name, value in reader.ended or ():
            setattr(self, name, value)
        self._raise_if_failed()

    def _raise_if_failed(self) -> None:
        if self.error is not None:
            raise RunFailedError(self.id, self.error.code, self.error.detail)

    def _rename(self, name: str) -> Flow[Self]:
        return self._update(replace(post(self._path, {"name": name}), method="PATCH"))

    def _front(self) -> Flow[list[FrontModel]]:
        return (yield from fetch(get(f"{self._path}/front"), Front)).items

    def _predict(self, X: ArrayLike, size: int | None) -> Flow[Floats]:
        body = {"X": cells_of(X), "feature_names": names_of(X), "size": size}
        prediction = yield from fetch(post(f"{self._path}/predict", body), Prediction)
        for warning in prediction.warnings:
            if warning.code != "not_finite":  # The values show it.
                warnings.warn(warning.detail, stacklevel=4)
        return np.array(prediction.y, dtype=np.float64)

    def _predict_file(
        self, file: File, size: int | None, options: FileOptions
    ) -> Flow[FilePrediction]:
        call = post_file(f"{self._path}/predict/file", Path(file), {"size": size, **options})
        return fetch(call, FilePrediction)

    def _assessment(self, size: int | None) -> Flow[Assessment]:
        return fetch(get(f"{self._path}/assessment", size=size), Assessment)

    def _extend(self, seconds: float) -> Flow[Self]:
        call = post(f"{self._path}/extend", {"seconds": seconds}, once=True)
        return self._open(call, self._connection)

    def _history(self) -> Flow[list[GenerationRecord]]:
        return fetch_all(f"{self._path}/history", HistoryPage)

    def _case_counts(self) -> Flow[RunCaseCounts]:
        return fetch(get(f"{self._path}/cases"), RunCaseCounts)


class Run(_RunFlows):
    """A run on the server. Methods that return the run bring its fields up to date."""

    @property
    def _driver(self) -> Driver:
        return cast(Driver, self._connection)

    def wait(self, timeout: float | None = None) -> Self:
        """Wait until the run has succeeded or is cancelled. Raises RunFailedError if it fails."""
        return self._driver.run(self._wait(timeout))

    def events(self, after: int | None = None) -> Iterator[GenerationRecord]:
        """Each generation once, from the first or past `after`, as the run completes them.

        A dropped connection is taken up again. It ends as `wait` does.
        """
        reader = EventReader(f"{self._path}/events", after)
        yield from self._driver.follow(reader)
        self._finish_events(reader)

    def predict(self, X: ArrayLike, *, size: int | None = None) -> Floats:
        """The model's value for each row, NaN where not finite. `size` picks from the front.

        A DataFrame's columns are matched by name. For a yes/no target, the value is the probability
        of yes. It warns of unseen labels, and of rows outside the range that was fitted.
        """
        return self._driver.run(self._predict(X, size))

    def predict_file(
        self, file: File, *, size: int | None = None, **options: Unpack[FileOptions]
    ) -> FilePrediction:
        """The model's value for each row of a file, whose columns are matched by name."""
        return self._driver.run(self._predict_file(file, size, options))

    def assessment(self, *, size: int | None = None) -> Assessment:
        """How far to trust the model: a verdict, its errors beside a baseline's, its constants."""
        return self._driver.run(self._assessment(size))

    def suspects(self, *, size: int | None = None) -> str:
        """The suspect rows with their cells, as CSV."""
        return self._driver.run(self._text("suspects", size=size))

    def front(self) -> list[FrontModel]:
        """The models that trade size against error, from the smallest."""
        return self._driver.run(self._front())

    def export(
        self, format: ModelFormat, *, size: int | None = None, digits: int | None = None
    ) -> str:
        """The model, or the front's of that `size`. `digits` rounds "text" and "latex"."""
        return self._driver.run(self._text("export", format=format, size=size, digits=digits))

    def history(self) -> list[GenerationRecord]:
        """The completed generations, oldest first."""
        return self._driver.run(self._history())

    def case_counts(self) -> RunCaseCounts:
        """How often each training row was picked, and how often excluded."""
        return self._driver.run(self._case_counts())

    def reload(self) -> Self:
        """Read the run's state from the server again."""
        return self._driver.run(self._reload())

    def rename(self, name: str) -> Self:
        return self._driver.run(self._rename(name))

    def pause(self) -> Self:
        return self._driver.run(self._command("pause"))

    def resume(self) -> Self:
        return self._driver.run(self._command("resume"))

    def extend(self, seconds: float) -> Self:
        """A new run, which searches on for that long from where this one ended."""
        return self._driver.run(self._extend(seconds))

    def cancel(self) -> Self:
        """End the run for good. It keeps its best model so far."""
        return self._driver.run(self._command("cancel"))

    def delete(self) -> None:
        self._driver.run(delete(self._path))


class AsyncRun(_RunFlows):
    """`Run`, awaited."""

    @property
    def _driver(self) -> AsyncDriver:
        return cast(AsyncDriver, self._connection)

    async def wait(self, timeout: float | None = None) -> Self:
        return await self._driver.run(self._wait(timeout))

    async def events(self, after: int | None = None) -> AsyncIterator[GenerationRecord]:
        reader = EventReader(f"{self._path}/events", after)
        async with aclosing(self._driver.follow(reader)) as records:
            async for record in records:
                yield record
        self._finish_events(reader)

    async def predict(self, X: ArrayLike, *, size: int | None = None) -> Floats:
        return await self._driver.run(self._predict(X, size))

    async def predict_file(
        self, file: File, *, size: int | None = None, **options: Unpack[FileOptions]
    ) -> FilePrediction:
        return await self._driver.run(self._predict_file(file, size, options))

    async def assessment(self, *, size: int | None = None) -> Assessment:
        return await self._driver.run(self._assessment(size))

    async def suspects(self, *, size: int | None = None) -> str:
        return await self._driver.run(self._text("suspects", size=size))

    async def front(self) -> list[FrontModel]:
        return await self._driver.run(self._front())

    async def export(
        self, format: ModelFormat, *, size: int | None = None, digits: int | None = None
    ) -> str:
        return await self._driver.run(self._text("export", format=format, size=size, digits=digits))

    async def history(self) -> list[GenerationRecord]:
        return await self._driver.run(self._history())

    async def case_counts(self) -> RunCaseCounts:
        return await self._driver.run(self._case_counts())

    async def reload(self) -> Self:
        return await self._driver.run(self._reload())

    async def rename(self, name: str) -> Self:
        return await self._driver.run(self._rename(name))

    async def pause(self) -> Self:
        return await self._driver.run(self._command("pause"))

    async def resume(self) -> Self:
        return await self._driver.run(self._command("resume"))

    async def extend(self, seconds: float) -> Self:
        return await self._driver.run(self._extend(seconds))

    async def cancel(self) -> Self:
        return await self._driver.run(self._command("cancel"))

    async def delete(self) -> None:
        await self._driver.run(delete(self._path))


class Runs:
    """`client.runs`."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def create(self, **options: Unpack[RunOptions]) -> Run:
        """Start a run on a `problem`, on a `dataset_id`, or on rows `X` with targets `y`."""
        return self._driver.run(Run._create(options, self._driver))

    def get(self, id: str) -> Run:
        return self._driver.run(Run._get(id, self._driver))

    def list(
        self,
        *,
        status: Status | None = None,
        name: str | None = None,
        study_id: str | None = None,
        ids: Sequence[str] | None = None,
        limit: int | None = None,
    ) -> list[Run]:
        """The runs that pass the filters, newest first: all of them, without a `limit`."""
        return self._driver.run(
            Run._list(ids, limit, self._driver, status=status, name=name, study_id=study_id)
        )


class AsyncRuns:
    """`Runs`, awaited."""

    def __init__(self, driver: AsyncDriver) -> None:
        self._driver = driver

    async def create(self, **options: Unpack[RunOptions]) -> AsyncRun:
        return await self._driver.run(AsyncRun._create(options, self._driver))

    async def get(self, id: str) -> AsyncRun:
        return await self._driver.run(AsyncRun._get(id, self._driver))

    async def list(
        self,
        *,
        status: Status | None = None,
        name: str | None = None,
        study_id: str | None = None,
        ids: Sequence[str] | None = None,
        limit: int | None = None,
    ) -> list[AsyncRun]:
        return await self._driver.run(
            AsyncRun._list(ids, limit, self._driver, status=status, name=name, study_id=study_id)
        )
