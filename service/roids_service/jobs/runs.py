"""What can be done with runs.

The engine is imported where it is used, so that a server answers its first subset without it.
"""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from roids.errors import ConflictError
from roids_client.models.runs import (
    HistoryPage,
    Prediction,
    PredictRequest,
    RunCaseCounts,
    RunData,
    RunInfo,
    RunPage,
    RunRequest,
    Status,
)
from roids_service import limits
from roids_service.store.database import OUTAGES
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.runs import NewRun, RunStore

if TYPE_CHECKING:
    from roids.data.table import Table


class Runs:
    def __init__(self, store: RunStore, wake_slots: Callable[[], None]) -> None:
        self._store = store
        self._wake_slots = wake_slots

    def create(self, request: RunRequest, key: str | None = None) -> RunInfo:
        run = self._store.create(_resolved(request), IdempotencyKey.of(key, "runs", request))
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
        ids: Sequence[str] | None = None,
    ) -> RunPage:
        return self._store.page(limit, cursor, status=status, name=name, ids=ids)

    def counts(self) -> dict[Status, int]:
        """Empty while the database is away, when the other metrics matter most."""
        try:
            return self._store.counts()
        except OUTAGES:
            return {}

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
        from roids.engine.checkpoint import case_counts

        checkpoint = self._store.checkpoint(id)
        if checkpoint is None:
            rows = self._training_rows(id)
            zeros = [0] * len(rows)
            return RunCaseCounts(generations=0, rows=rows, included=zeros, excluded=zeros)
        counts = case_counts(checkpoint)
        return RunCaseCounts(
            generations=counts.generations,
            rows=counts.rows.tolist(),
            included=counts.included.tolist(),
            excluded=counts.excluded.tolist(),
        )

    def predict(self, id: str, request: PredictRequest) -> Prediction:
        from roids.engine.model import Model

        model = self._store.model(id)
        if model is None:
            raise ConflictError(
                "no_model", "The run has no model. Ask again once GET /runs/{id} shows a result."
            )
        limits.MATRIX_CELLS.check(request.X.size, "The number of values in X")
        return Prediction(y=Model.from_json(model).predict(request.X).tolist())

    def _training_rows(self, id: str) -> list[int]:
        from roids.data.split import split
        from roids.data.table import Table

        settings = self._store.get(id).settings
        data = split(Table.from_bytes(self._store.table(id)), settings.seed, settings.test_fraction)
        rows: list[int] = data.train.tolist()
        return rows


def _resolved(request: RunRequest) -> NewRun:
    """Check the request as the engine will, so that a run that is accepted can start."""
    from roids.data.split import split
    from roids.engine.settings import resolve_settings
    from roids.sampling.settings import draw_seed

    seed = draw_seed() if request.seed is None else request.seed
    table = _table(request.data, seed)
    settings = resolve_settings(
        split(table, seed, request.data.test_fraction),
        preset=request.preset,
        engine=request.engine,
        seed=seed,
        sampling=request.sampling.model_dump() if request.sampling else None,
        gp=request.gp.model_dump() if request.gp else None,
        problem=request.data.problem,
    )
    limits.POPULATION.check(settings.gp.population_size, "gp.population_size")
    limits.TREE_SIZE.check(settings.gp.max_size, "gp.max_size")
    return NewRun(
        request.name,
        request.data.problem,
        json.dumps(settings.model_dump()),
        request.data.test_fraction,
        table.to_bytes(),
    )


def _table(data: RunData, seed: int | str) -> "Table":
    from roids.data.problems import problem_table
    from roids.data.table import Table

    if data.problem is not None:
        return problem_table(data.problem, seed)
    arrays = (data.X, data.y, data.X_test, data.y_test)
    cells = sum(array.size for array in arrays if array is not None)
    limits.MATRIX_CELLS.check(cells, "The number of values in data")
    return Table.from_arrays(
        data.X, data.y, feature_names=data.feature_names, X_test=data.X_test, y_test=data.y_test
    )
