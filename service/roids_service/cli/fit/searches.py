"""The search behind `roids fit`, in this process. Ctrl-C keeps the best so far."""

import argparse
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from roids.data.columns import kinds_of
from roids.data.split import Dataset
from roids.expression.model import Model
from roids.report.measures.metrics import PartErrors
from roids.search.cross_validation import HeldOut, held_out
from roids.search.history import GenerationRecord
from roids.search.results import front_models
from roids.search.run import advance
from roids.search.settings import RunSettings
from roids_service.cli.fit.compiling import compiling_on_demand
from roids_service.cli.progress import progress_bar
from roids_service.cli.terminal import INTERRUPTED, CommandError, tell
from roids_wire.runs import RunInfo

_GP_OPTIONS = (
    *("primitives", "max_size", "max_nesting", "noise", "formula"),
    *("generations", "min_seconds", "max_seconds"),
)
_SLICE_SECONDS = 2.0
NOTHING_YET = "Stopped before there was a formula."


@dataclass(frozen=True)
class Outcome:
    run: RunInfo
    model: Model
    front: list[Model]  # From the smallest.
    folds: HeldOut | PartErrors | None


def table_options(options: argparse.Namespace) -> dict[str, Any]:
    names = "target", "drop", "weights", "sigma", "trials", "group", "encoding", "sheet"
    given = {name: getattr(options, name) for name in names}
    return given | {"kinds": kinds_of(options.kind)}


def gp_options(options: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _GP_OPTIONS} | {
        "bounds": dict(options.bound) or None
    }


def search_here(data: Dataset, name: str, settings: RunSettings) -> Outcome:
    started, has_formula = datetime.now(UTC), threading.Event()
    with (
        compiling_on_demand(settings.preset),
        _stop_requests(has_formula) as stop,
        progress_bar(settings.gp.generations) as show,
    ):
        if settings.gp.max_seconds or settings.gp.min_seconds:
            from roids.warmup import warm_preset

            warm_preset(settings.preset)  # So that compiling takes none of that time.

        def watch(record: GenerationRecord) -> bool:
            has_formula.set()
            show(record.generation + 1, record.validation_mse)
            return stop.is_set()

        latest = advance(data, settings, None, watch=watch)
        if not (latest.finished or stop.is_set()):
            tell("Cross-validating, by searching again on each fold. --folds 0 skips that.")
        while not (latest.finished or stop.is_set()):
            latest = advance(data, settings, latest.checkpoint, _SLICE_SECONDS)
    if latest.model is None or latest.result is None:
        raise CommandError(NOTHING_YET, INTERRUPTED)
    run = dict.fromkeys(RunInfo.model_fields) | {
        "id": "local",
        "name": name,
        "status": "succeeded" if latest.finished else "cancelled",
        "generation": latest.generation,
        "created_at": started,
        "started_at": started,
        "finished_at": datetime.now(UTC),
        "settings": settings.model_dump(mode="json"),
        "result": asdict(latest.result),
    }
    models = front_models(latest.checkpoint, latest.model)
    front = list(models.values())
    return Outcome(RunInfo.model_validate(run), latest.model, front, held_out(latest.checkpoint))


@contextmanager
def _stop_requests(has_formula: threading.Event) -> Iterator[threading.Event]:
    """With a formula to keep, the first Ctrl-C lets the slice end. Any other stops the command."""
    stop = threading.Event()

    def request(*_: object) -> None:
        if not has_formula.is_set():
            raise KeyboardInterrupt
        stop.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, request)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, usual)
