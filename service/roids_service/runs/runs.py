"""What can be done with runs.

The engine is imported where it is used, so that a server answers its first subset without it.
"""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from roids_service.datasets import PredictFields
from roids_service.heavy.budget import announce, work_of_listing, work_of_reading
from roids_service.store.database import OUTAGES
from roids_service.store.datasets import DatasetStore
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.jobs.runs import Command, NewRun, RunStore
from roids_wire.runs import (
    ExtendRequest,
    FilePrediction,
    Prediction,
    PredictRequest,
    RunCaseCounts,
    RunInfo,
    RunRequest,
    Status,
)

if TYPE_CHECKING:
    from roids_service.runs.results import RunResults

_LEAST_BYTES_PER_ROW = 16  # An input and the target.


class Runs:
    """What needs no more than the database is asked of `store`."""

    def __init__(
        self, store: RunStore, datasets: DatasetStore, wake_slots: Callable[[], None]
    ) -> None:
        self.store = store
        self._datasets = datasets
        self._wake_slots = wake_slots

    def create(self, request: RunRequest, key: str | None = None) -> RunInfo:
        from roids.sampling.settings import draw_seed
        from roids.search.cross_validation import default_test_fraction
        from roids_service.runs.planning import checked_settings, find_data

        seed = draw_seed() if request.seed is None else request.seed
        found, fraction = find_data(request.data, seed, self._datasets), request.data.test_fraction
        if fraction is None:
            gp = request.gp.model_dump() if request.gp else {}
            preset = "paper" if request.engine == "deap" else request.preset
            fraction = default_test_fraction(found.table, preset, request.folds, gp)
        settings = checked_settings(found, request, seed, fraction, request.data.split)
        planned = NewRun(request.name, found.source, json.dumps(settings.model_dump()), fraction)
        run = self.store.create(planned, IdempotencyKey.of(key, "runs", request))
        self._wake_slots()
        return run

    def extend(self, id: str, request: ExtendRequest, key: str | None = None) -> RunInfo:
        from roids.search.presets import stored_settings
        from roids.search.run import extended

        def longer(settings: str, checkpoint: bytes | None) -> str:
            own = extended(stored_settings(json.loads(settings)), checkpoint, request.seconds)
            return json.dumps(own.model_dump())

        run = self.store.extend(id, longer, IdempotencyKey.of(key, f"extend {id}", request))
        self._wake_slots()
        return run

    def counts(self) -> dict[Status, int]:
        """Empty while the database is away, when the other metrics matter most."""
        try:
            return self.store.counts()
        except OUTAGES:
            return {}

    def command(self, id: str, command: Command) -> RunInfo:
        run = self.store.command(id, command)
        self._wake_slots()
        return run

    def case_counts(self, id: str) -> RunCaseCounts:
        announce(work_of_listing(self.store.table_size(id) // _LEAST_BYTES_PER_ROW))
        return self.results(id).case_counts()

    def predict(self, id: str, request: PredictRequest) -> Prediction:
        announce(work_of_listing(len(request.X)))
        return self.results(id).predict(request)

    def predict_file(self, id: str, content: bytes, fields: PredictFields) -> FilePrediction:
        announce(work_of_reading(content))
        return self.results(id).predict_file(content, fields)

    def results(self, id: str) -> "RunResults":
        from roids_service.runs.results import RunResults

        return RunResults(self.store, id)
