"""What can be done with studies.

SciPy and the engine are imported where they are used, so that the server starts without them.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached

from roids_service.store.database import Database
from roids_service.store.datasets import DatasetStore
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.jobs.runs import Command, RunStore
from roids_service.store.jobs.studies import StudyStore
from roids_service.studies.reports import Reports
from roids_wire.studies import StudyFormat, StudyInfo, StudyRequest, StudyTables

if TYPE_CHECKING:
    from roids.study.analysis.results import StudyResults
    from roids.study.output.tables import Grid

_KEPT_ROWS = 64_000  # Of the studies' tables, at about 1 kB each.


@dataclass(frozen=True)
class StudyStatistics:
    """The same figures as data, and as tables to read."""

    tables: StudyTables
    grids: "list[Grid]"
    verdicts: "Grid"
    settings: "Grid"

    def n_rows(self) -> int:
        return 1 + len(self.tables.medians) + 2 * len(self.tables.pairs)


class Studies:
    def __init__(self, database: Database, wake_slots: Callable[[], None]) -> None:
        self._database = database
        self.store = StudyStore(database)
        self._wake_slots = wake_slots
        self._reports = Reports()
        kept = LRUCache[object, StudyStatistics](_KEPT_ROWS, StudyStatistics.n_rows)
        self.statistics = cached(kept, key=_version, lock=threading.Lock())(self._gather_statistics)

    def create(self, request: StudyRequest, key: str | None = None) -> StudyInfo:
        from roids_service.studies.planning import plan_study

        design, planned = plan_study(request, DatasetStore(self._database))
        once = IdempotencyKey.of(key, "studies", request)
        name = None if request.name and request.name.isspace() else request.name
        study = self.store.create(name, design, planned, once)
        self._wake_slots()
        return study

    def get(self, id: str, *, tables: bool = True) -> StudyInfo:
        study = self.store.get(id)
        return (
            study.model_copy(update={"tables": self.statistics(study).tables}) if tables else study
        )

    def command(self, id: str, command: Command) -> StudyInfo:
        study = self.store.command(id, command)
        self._wake_slots()
        return study

    def results(self, study: StudyInfo, *, inclusion: bool = False) -> "StudyResults":
        from roids_service.studies.gathering import inclusions_of, results_of

        settings = self.store.first_settings(study.id, study.n_runs // study.repetitions)
        results = results_of(study, self.store.ended_runs(study.id), settings)
        if inclusion:
            return replace(results, inclusion=inclusions_of(results, RunStore(self._database)))
        return results

    def export(self, id: str, format: StudyFormat) -> str:
        from roids.study.analysis.statistics import summarize
        from roids.study.output import exports
        from roids.study.output.tables import grids

        results = self.results(self.store.get(id))
        if format == "runs_csv":
            return exports.runs_csv(results.trials)
        summary = summarize(results)
        if format == "summary_csv":
            return exports.summary_csv([(results, summary)])
        if format == "pairs_csv":
            return exports.pairs_csv(results, summary)
        return (exports.latex if format == "latex" else exports.markdown)(grids(results, summary))

    def report(self, id: str) -> str:
        study = self.store.get(id)
        return self._reports.page(_version(study), lambda: self.results(study, inclusion=True))

    def _gather_statistics(self, study: StudyInfo) -> StudyStatistics:
        from roids.study.analysis.statistics import summarize
        from roids.study.output.tables import grids, settings_grid, verdict_grid
        from roids_service.studies.gathering import tables_of

        results = self.results(study)
        summary = summarize(results)
        return StudyStatistics(
            tables_of(results, summary),
            grids(results, summary),
            verdict_grid(results, summary),
            settings_grid(results),
        )


def _version(study: StudyInfo) -> tuple[str, int]:
    """A study's results change only when another of its runs ends."""
    return study.id, study.runs["succeeded"] + study.runs["failed"]
