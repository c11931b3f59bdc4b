"""What can be done with runs.

The engine is imported where it is used, so that a server answers its first subset without it.
"""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from roids_service.datasets import PredictFields
from roids_service.heavy.budget import announce, work_of_listing, work_of_reading
from roids_service.store.database import OUTAGES
from roids_service.store.datasets import DatasetStore
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.jobs.runs import NewRun, RunStore
from roids_wire.runs import (
    ExtendRequest,
    FilePrediction,
    HistoryPage,
    Prediction,
    PredictRequest,
    RunCaseCounts,
    RunInfo,
    RunPage,
    RunRequest,
    Status,
)

if TYPE_CHECKING:
    from roids_service.runs.results import RunResults

_LEAST_BYTES_PER_ROW = 16  # An input and the target.


class Runs:
    def __init__(
        self, store: RunStore, datasets: DatasetStore, wake_slots: Callable[[], None]
    ) -> None:
        self._store = store
        self._datasets = datasets
        self._wake_slots = wake_slots

    def create(self, request: RunRequest, key: str | None = None) -> RunInfo:
        from roids.sampling.settings import draw_seed
        from roids_service.runs.planning import checked_settings, find_data

        seed = draw_seed() if request.seed is None else request.seed
        found, fraction = find_data(request.data, seed, self._datasets), request.data.test_fraction
        settings = checked_settings(found, request, seed, fraction, request.data.split)
        planned = NewRun(request.name, found.source, json.dumps(settings.model_dump()), fraction)
        run = self._store.create(planned, IdempotencyKey.of(key, "runs", request))
        self._wake_slots()
        return run

    def extend(self, id: str, request: ExtendRequest, key: str | None = None) -> RunInfo:
        from roids.search.presets import stored_settings
        from roids.search.run import extended

        def longer(settings: str, checkpoint: bytes | None) -> str:
            own = extended(stored_settings(json.loads(settings)), checkpoint, request.seconds)
            return json.dumps(own.model_dump())

        run = self._store.extend(id, longer, IdempotencyKey.of(key, f"extend {id}", request))
        self._wake_slots()
        return run

    def get(self, id: str) -> RunInfo:
        return self._store.get(id)

    def page(
        self,
        limit: int,
        cursor: str | None = None,
        *,
        status: Status | None = None,
        name: str | None = None,
        study_id: str | None = None,
        ids: Sequence[str] | None = None,
    ) -> RunPage:
        return self._store.page(limit, cursor, status=status, name=name, study_id=study_id, ids=ids)

    def counts(self) -> dict[Status, int]:
        """Empty while the database is away, when the other metrics matter most."""
        try:
            return self._store.counts()
        except OUTAGES:
            return {}

    def rename(self, id: str, name: str) -> RunInfo:
        return self._store.rename(id, name)

    def delete(self, id: str) -> None:
        self._store.delete(id)

    def pause(self, id: str) -> RunInfo:
        return self._store.command(id, "pause")

    def resume(self, id: str) -> RunInfo:
        run = self._store.command(id, "resume")
        self._wake_slots()
        return run

    def cancel(self, id: str) -> RunInfo:
        return self._store.command(id, "cancel")

    def history(self, id: str, limit: int, cursor: str | None = None) -> HistoryPage:
        return self._store.history(id, limit, cursor)

    def case_counts(self, id: str) -> RunCaseCounts:
        announce(work_of_listing(self._store.table_size(id) // _LEAST_BYTES_PER_ROW))
        return self.results(id).case_counts()

    def predict(self, id: str, request: PredictRequest) -> Prediction:
        announce(work_of_listing(len(request.X)))
        return self.results(id).predict(request)

    def predict_file(self, id: str, content: bytes, fields: PredictFields) -> FilePrediction:
        announce(work_of_reading(content))
        return self.results(id).predict_file(content, fields)

    def results(self, id: str) -> "RunResults":
        from roids_service.runs.results import RunResults

        return RunResults(self._store, id)
