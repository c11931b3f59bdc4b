"""Runs: searches for a formula, carried out by the server's workers."""

import warnings
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from roids_client._calls import get, given, post, post_file
from roids_client._events import EventReader
from roids_client._flow import Flow, fetch, fetch_all
from roids_client._job import Job, Jobs
from roids_client._operation import Awaited, Blocking, handle_operation, operation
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
    Inversion,
    ModelFormat,
    PictureFormat,
    Prediction,
    RunCaseCounts,
    RunData,
    RunInfo,
    RunPage,
    Solution,
    Status,
)


class _Run(RunInfo, Job):
    _collection: ClassVar[str] = "/runs"

    @handle_operation
    def wait(self, timeout: float | None = None) -> Flow[Self]:
        """Wait until the run has succeeded or is cancelled. Raises RunFailedError if it fails."""
        yield from self._poll(timeout)
        self._raise_if_failed()
        return self

    @operation
    def predict(
        self,
        X: ArrayLike,
        *,
        size: int | None = None,
        interval: float | None = None,
        weights: ArrayLike | None = None,
    ) -> Flow[Floats]:
        """The model's value for each row, NaN where not finite. `size` picks from the front.

        A DataFrame's columns are matched by name. For a yes/no target, the value is the probability
        of yes. It warns of unseen labels, and of rows outside the range that was fitted.

        With an `interval` such as 0.95, it gives three rows: the values, and the lower and the
        upper ends of their prediction intervals. Those use each row's `weights`, σ or trials.
        """
        body = {"X": cells_of(X), "feature_names": names_of(X), "size": size, "interval": interval}
        body["weights"] = None if weights is None else np.asarray(weights).tolist()
        prediction = yield from fetch(post(f"{self._path}/predict", body), Prediction)
        for warning in prediction.warnings:
            if warning.code != "not_finite":  # The values show it.
                warnings.warn(warning.detail, stacklevel=4)
        rows = (
            prediction.y if interval is None else [prediction.y, prediction.lower, prediction.upper]
        )
        return np.array(rows, dtype=np.float64)

    @operation
    def predict_file(
        self,
        file: File,
        *,
        size: int | None = None,
        interval: float | None = None,
        **options: Unpack[FileOptions],
    ) -> Flow[FilePrediction]:
        """The model's value for each row of a file, whose columns are matched by name."""
        fields = {"size": size, "interval": interval, **options}
        call = post_file(f"{self._path}/predict/file", Path(file), fields)
        return fetch(call, FilePrediction)

    @operation
    def invert(
        self, targets: ArrayLike, *, size: int | None = None, interval: float | None = None
    ) -> Flow[list[Solution]]:
        """Which input gives each target, and within what interval (of 95% by default)."""
        body = {"targets": np.ravel(targets).tolist(), "size": size, "interval": interval}
        return (yield from fetch(post(f"{self._path}/invert", body), Inversion)).solutions

    @operation
    def picture(self, format: PictureFormat = "svg", *, size: int | None = None) -> Flow[bytes]:
        """The rows with the formula, its bands and the residuals, as a file's content."""
        response = yield get(f"{self._path}/picture", format=format, size=size)
        return bytes(response.content)

    @operation
    def assessment(self, *, size: int | None = None) -> Flow[Assessment]:
        """How far to trust the model: a verdict, its errors beside a baseline's, its constants."""
        return fetch(get(f"{self._path}/assessment", size=size), Assessment)

    @operation
    def suspects(self, *, size: int | None = None) -> Flow[str]:
        """The suspect rows with their cells, as CSV."""
        return self._text("suspects", size=size)

    @operation
    def front(self) -> Flow[list[FrontModel]]:
        """The models that trade size against error, from the smallest."""
        return (yield from fetch(get(f"{self._path}/front"), Front)).items

    @operation
    def export(
        self, format: ModelFormat, *, size: int | None = None, digits: int | None = None
    ) -> Flow[str]:
        """The model, or the front's of that `size`. `digits` rounds "text" and "latex"."""
        return self._text("export", format=format, size=size, digits=digits)

    @operation
    def history(self) -> Flow[list[GenerationRecord]]:
        """The completed generations, oldest first."""
        return fetch_all(f"{self._path}/history", HistoryPage)

    @operation
    def case_counts(self) -> Flow[RunCaseCounts]:
        """How often each training row was picked, and how often excluded."""
        return fetch(get(f"{self._path}/cases"), RunCaseCounts)

    @handle_operation
    def rename(self, name: str) -> Flow[Self]:
        """Give the run another name."""
        return self._update(replace(post(self._path, {"name": name}), method="PATCH"))

    @handle_operation
    def extend(self, seconds: float) -> Flow[Self]:
        """A new run, which searches on for that long from where this one ended."""
        call = post(f"{self._path}/extend", {"seconds": seconds}, once=True)
        return self._open(call, self._connection)

    def _finish_events(self, reader: EventReader) -> None:
        for name, value in reader.ended or ():
            setattr(self, name, value)
        self._raise_if_failed()

    def _raise_if_failed(self) -> None:
        if self.error is not None:
            raise RunFailedError(self.id, self.error.code, self.error.detail)


class Run(_Run, Blocking):
    """A run on the server. Methods that return the run bring its fields up to date."""

    def events(self, after: int | None = None) -> Iterator[GenerationRecord]:
        """Each generation once, from the first or past `after`, as the run completes them.

        A dropped connection is taken up again. It ends as `wait` does.
        """
        reader = EventReader(f"{self._path}/events", after)
        yield from self._connection.follow(reader)
        self._finish_events(reader)


class AsyncRun(_Run, Awaited):
    """`Run`, awaited."""

    async def events(self, after: int | None = None) -> AsyncIterator[GenerationRecord]:
        reader = EventReader(f"{self._path}/events", after)
        async with aclosing(self._connection.follow(reader)) as records:
            async for record in records:
                yield record
        self._finish_events(reader)


R = TypeVar("R", bound=_Run)


class _Runs(Jobs[R]):
    @operation
    def create(self, **options: Unpack[RunOptions]) -> Flow[R]:
        """Start a run on a `problem`, on a `dataset_id`, or on rows `X` with targets `y`."""
        body = given(options)
        data = {name: body.pop(name) for name in RunData.model_fields if name in body}
        call = post("/runs", {"data": run_data(data), **body}, once=True)
        return self._kind._open(call, self._connection)

    @operation
    def list(
        self,
        *,
        status: Status | None = None,
        name: str | None = None,
        study_id: str | None = None,
        ids: Sequence[str] | None = None,
        limit: int | None = None,
    ) -> Flow[list[R]]:
        """The runs that pass the filters, newest first: all of them, without a `limit`."""
        if ids is not None and not ids:
            return []
        filters = {"status": status, "name": name, "study_id": study_id, "id": ids}
        runs = yield from fetch_all("/runs", RunPage, limit, **filters)
        return [self._kind._of(run, self._connection) for run in runs]


class Runs(_Runs[Run], Blocking):
    """`client.runs`."""

    _kind = Run


class AsyncRuns(_Runs[AsyncRun], Awaited):
    """`Runs`, awaited."""

    _kind = AsyncRun
