"""Computing a slice. This runs in a worker, and is the service's only use of the engine's loop."""

import json
import logging
import os
from collections.abc import Callable
from dataclasses import asdict

from cachetools import LRUCache, cached

from roids.data.split import Dataset, split
from roids.data.table import Table
from roids.errors import RoidsError
from roids.search.presets import stored_settings
from roids.search.run import Slice, advance
from roids.search.settings import RunSettings
from roids_service.store.jobs.slices import Failure, SliceResult, Task
from roids_wire.runs import RunResult

# The variable is no setting: it lets the tests wait less for a checkpoint.
_SLICE_SECONDS = float(os.environ.get("_ROIDS_SLICE_SECONDS", 2))
# The first slice is shorter, so that a new run soon has something to show.
_FIRST_SLICE_SECONDS = _SLICE_SECONDS / 2

_KEPT_BYTES = 256 * 2**20
_KEPT_RUNS = 1024

_log = logging.getLogger(__name__)


def compute_slice(task: Task, table: Callable[[], bytes]) -> SliceResult | Failure:
    """Calls `table` only if this process does not have the run's data yet."""
    seconds = _FIRST_SLICE_SECONDS if task.checkpoint is None else _SLICE_SECONDS
    try:
        settings = stored_settings(json.loads(task.settings))
        return _progress(advance(_data(task, settings, table), settings, task.checkpoint, seconds))
    except RoidsError as error:
        return Failure(error.code, error.detail)
    except MemoryError:
        return Failure(
            "out_of_memory",
            "The run needs more memory than its worker has. "
            "Try a smaller population, smaller trees or fewer rows.",
        )
    except Exception as error:
        _log.exception("engine error", extra={"run": task.run_id})
        return Failure(
            "engine_error",
            f"The engine raised {type(error).__name__}. The server's log has the details.",
        )


def _room_for(data: Dataset) -> int:
    """Data that is larger than the cache is kept alone, or each slice would fetch it again."""
    size = data.table.X.nbytes + data.table.y.nbytes
    return min(max(size, _KEPT_BYTES // _KEPT_RUNS), _KEPT_BYTES)


KEPT_DATA = LRUCache[str, Dataset](_KEPT_BYTES, _room_for)  # By run.


@cached(KEPT_DATA, key=lambda task, *_: task.run_id)
def _data(task: Task, settings: RunSettings, table: Callable[[], bytes]) -> Dataset:
    formula = getattr(settings.gp, "formula", None)
    return split(
        Table.from_bytes(table()), settings.seed, task.test_fraction, settings.split, formula
    )


def _progress(computed: Slice) -> SliceResult:
    result = RunResult(**asdict(computed.result)).model_dump_json() if computed.result else None
    return SliceResult(
        checkpoint=computed.checkpoint,
        generation=computed.generation,
        finished=computed.finished,
        history=json.dumps([asdict(record) for record in computed.history], separators=(",", ":")),
        last_recorded=computed.history[-1].generation if computed.history else None,
        result=result,
        model=computed.model.to_json() if computed.model else None,
    )
