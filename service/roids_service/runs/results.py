"""What a run has found: its models, and which cases it used."""

from dataclasses import asdict
from typing import Any

import numpy as np

from roids.data.files import FileLimits
from roids.data.split import Dataset, split
from roids.data.table import Table
from roids.errors import ConflictError, InvalidInputError
from roids.expression.model import Model
from roids.expression.prediction import Predicted, predict_file, predict_rows
from roids.report.assessment import Assessment, assess
from roids.report.suspect_rows import suspects_csv
from roids.search.checkpoint import CaseCounts, case_counts
from roids.search.cross_validation import held_out
from roids.search.fitting.fit import with_uncertainty
from roids.search.fitting.noise import NoiseSetting
from roids.search.results import front_models, measure
from roids_service import limits
from roids_service.datasets import PredictFields, file_limits
from roids_service.store.jobs.runs import RunStore
from roids_wire.runs import (
    FilePrediction,
    Front,
    FrontModel,
    Inversion,
    InvertRequest,
    PictureFormat,
    Prediction,
    PredictRequest,
    RunCaseCounts,
)


class RunResults:
    def __init__(self, store: RunStore, id: str) -> None:
        self._store = store
        self._id = id

    def model(self, size: int | None = None) -> Model:
        """The run's own, or the one of that size on its front."""
        stored = self._store.model(self._id)
        if stored is None:
            raise ConflictError(
                "no_model", "The run has no model. Ask again once GET /runs/{id} shows a result."
            )
        chosen = Model.from_json(stored)
        if size in (None, chosen.size):
            return chosen
        models = self._front(chosen)
        if size not in models:
            raise InvalidInputError(
                "unknown_size",
                f"size is {size}, but the run's front has the sizes {', '.join(map(str, models))}.",
            )
        return models[size]

    def model_with_intervals(self, size: int | None, data: Dataset | None = None) -> Model:
        """The front's models get theirs from the run's data, as do those of earlier releases."""
        model = self.model(size)
        if model.uncertainty:
            return model
        return with_uncertainty(model, data or self.dataset(), self._noise())

    def export(self, format: str, size: int | None, digits: int | None) -> str:
        find = self.model_with_intervals if format == "json" else self.model
        return find(size).export(format, digits=digits)

    def front(self) -> Front:
        chosen, data = self.model(), self.dataset()
        measured = (measure(model, data) for model in self._front(chosen).values())
        items = [
            FrontModel(**asdict(each), is_chosen=each.size == chosen.size)
            for each in measured
            if each.train_mse is not None or each.size == chosen.size
        ]
        return Front(items=items, next_cursor=None)

    def predict(self, request: PredictRequest) -> Prediction:
        limits.MATRIX_CELLS.check(request.X.size, "The number of values in X")
        model = (self.model_with_intervals if request.interval else self.model)(request.size)
        found = predict_rows(
            model, request.X, request.feature_names, request.interval, weights=request.weights
        )
        return Prediction(**_reply(found))

    def predict_file(self, content: bytes, fields: PredictFields) -> FilePrediction:
        model = (self.model_with_intervals if fields.interval else self.model)(fields.size)
        with file_limits() as most:
            found = predict_file(
                model, content, fields.encoding, fields.sheet, most, fields.interval
            )
        reply = FilePrediction(**_reply(found), file_rows=found.numbers.tolist())
        if not fields.with_columns:
            return reply
        cells, separator = found.cells(), _separator(content, fields.encoding, most)
        own = {"columns": cells, "column_names": list(cells), "separator": separator}
        return reply.model_copy(update=own)

    def invert(self, request: InvertRequest) -> Inversion:
        found = self.model_with_intervals(request.size).invert(
            request.targets, interval=request.interval or 0.95
        )
        return Inversion.model_validate({"solutions": map(asdict, found)})

    def picture(self, size: int | None, format: PictureFormat) -> bytes:
        from roids.report.pages.fit_picture import fit_picture

        _, data, assessment = self.assessed(size)
        return fit_picture(assessment, data.table.target or "y", format)

    def assessed(self, size: int | None) -> tuple[Model, Dataset, Assessment]:
        """The cross-validation speaks only for the model that the run chose."""
        data = self.dataset()
        model = self.model_with_intervals(size, data)
        is_chosen = size is None or size == self.model().size
        folds = held_out(self._store.checkpoint(self._id)) if is_chosen else None
        return model, data, assess(model, data, folds=folds, noise=self._noise())

    def suspects(self, size: int | None) -> str:
        _, data, assessment = self.assessed(size)
        return suspects_csv(assessment.suspects, data.source)

    def case_counts(self) -> RunCaseCounts:
        checkpoint, data = self._store.checkpoint(self._id), self.dataset()
        zeros = np.zeros(len(data.train), np.int32)
        counts = case_counts(checkpoint) if checkpoint else CaseCounts(0, data.train, zeros, zeros)
        file_rows = data.table.file_rows
        return RunCaseCounts(
            generations=counts.generations,
            rows=counts.rows.tolist(),
            file_rows=None if file_rows is None else file_rows[counts.rows].tolist(),
            included=counts.included.tolist(),
            excluded=counts.excluded.tolist(),
        )

    def _noise(self) -> NoiseSetting:
        noise: NoiseSetting = self._store.get(self._id).settings.gp.get("noise", "auto")
        return noise

    def _front(self, chosen: Model) -> dict[int, Model]:
        checkpoint = self._store.checkpoint(self._id)
        return front_models(checkpoint, chosen) if checkpoint else {}

    def dataset(self) -> Dataset:
        settings = self._store.get(self._id).settings
        table = Table.from_bytes(self._store.table(self._id))
        return split(
            table, settings.seed, settings.test_fraction, settings.split, settings.gp.get("formula")
        )


def _separator(content: bytes, encoding: str | None, most: FileLimits) -> str | None:
    from roids.data.files.formats.detection import Source, is_parquet, read_grid, unpacked

    content = unpacked(content, most)
    if is_parquet(content) or content.startswith(b"PK\x03\x04"):  # The latter is a workbook.
        return None
    return read_grid(Source(content, encoding), most)[0].separator


def _reply(found: Predicted) -> dict[str, Any]:
    warnings = [asdict(warning) for warning in found.warnings]
    ends = dict(zip(("lower", "upper"), (each.tolist() for each in found.ends or ()), strict=False))
    return {"y": found.y.tolist(), "labels": found.labels, "warnings": warnings, **ends}
