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
from roids_client._handle import Handles
from roids_client._job import Job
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
        """Wait for its end, at most `timeout` seconds. Raises RunFailedError if it fails."""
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
        """The model's value for each row of `X`, NaN where not finite.

        Here and in the other calls, `size` takes the model with so many nodes from the `front`.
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
        """`predict`, with its `size` and `interval`, for a `file` with the fit's column names.

        The options are the `encoding` and the `sheet`, as for `client.datasets.create`.
        """
        fields = {"size": size, "interval": interval, **options}
        call = post_file(f"{self._path}/predict/file", Path(file), fields)
        return fetch(call, FilePrediction)

    @operation
    def invert(
        self, targets: ArrayLike, *, size: int | None = None, interval: float | None = None
    ) -> Flow[list[Solution]]:
        """As `roids.Model.invert`: which input gives each of `targets`. `size` picks the model."""
        body = {"targets": np.ravel(targets).tolist(), "size": size, "interval": interval}
        return (yield from fetch(post(f"{self._path}/invert", body), Inversion)).solutions

    @operation
    def picture(self, format: PictureFormat = "svg", *, size: int | None = None) -> Flow[bytes]:
        """A picture of the fit, in the `format` "svg" or "png". `size` picks the model."""
        response = yield get(f"{self._path}/picture", format=format, size=size)
        return bytes(response.content)

    @operation
    def assessment(self, *, size: int | None = None) -> Flow[Assessment]:
        """The verdict, the errors beside a baseline's and the constants. `size` picks the model."""
        return fetch(get(f"{self._path}/assessment", size=size), Assessment)

    @operation
    def suspects(self, *, size: int | None = None) -> Flow[str]:
        """The suspect rows with their cells, as CSV. `size` picks the model."""
        return self._text("suspects", size=size)

    @operation
    def front(self) -> Flow[list[FrontModel]]:
        """The models that trade size against error, from the smallest."""
        return (yield from fetch(get(f"{self._path}/front"), Front)).items

    @operation
    def export(
        self, format: ModelFormat, *, size: int | None = None, digits: int | None = None
    ) -> Flow[str]:
        """As `roids.Model.export`: the formula in another language. `size` picks the model."""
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
        """Give the run another `name`."""
        return self._update(replace(post(self._path, {"name": name}), method="PATCH"))

    @handle_operation
    def extend(self, seconds: float) -> Flow[Self]:
        """A new run, which searches for `seconds` more from where this one ended."""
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
        """Each generation's record as the run completes it, from the first or past `after`.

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


class _Runs(Handles[R]):
    @operation
    def create(self, **options: Unpack[RunOptions]) -> Flow[R]:
        """Start a run on a `problem`, on a `dataset_id`, or on rows `X` with targets `y`.

        Args:
            X, y, sample_weight, groups, sigma, trials: As for `ROIDSRegressor.fit`.
            feature_names: The names of the columns of `X`, unless it is a DataFrame.
            kinds: By column name: "number", "category" or a kind of date.
            target_kind: "category" takes two numbers in `y`, such as 0 and 1, for classes.
            X_test, y_test: Test rows of your own.
            test_fraction: Otherwise, the share of the rows that is held out: 0.15.
            split: "groups" keeps rows with equal inputs on one side, and "rows" may part them.
            folds: Cross-validate in so many parts. "auto" is 5 on a table of under 200 rows.
            preset, sampling, gp: As for `ROIDSRegressor`.
            engine: "native", or "deap" to run the paper's recipe in DEAP.
            seed: The same seed and data give the same formula. By default one is drawn.
            name: What lists and the dashboard call the run.
        """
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
        """The newest `limit` runs, or all, with this `status`, `name`, `study_id` or `ids`."""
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
