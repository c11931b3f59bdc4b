"""A preset's search on the guide's log-odds. Its formulas only propose terms for the model."""

from collections.abc import Callable
from typing import Any

from roids.data.split import Dataset
from roids.search.checkpoint import Checkpoint, forest_arrays, forest_in
from roids.search.history import GenerationRecord
from roids.search.settings import RunSettings
from roids.search.yes_no.choice import Chooser
from roids.search.yes_no.guide import guided

_BEST, _FRONT = "proposed_best", "proposed_front"


class YesNoSearch:
    """While it is open, the checkpoint's formulas are the inner search's own."""

    def __init__(
        self,
        data: Dataset,
        settings: RunSettings,
        state: Checkpoint,
        inner: Callable[[Dataset, RunSettings, Checkpoint], Any],
    ) -> None:
        self._data, self._settings, self._state = data, settings, state
        if kept := {k: state.search.pop(k) for k in list(state.search) if k.startswith("proposed")}:
            state.best, state.front = forest_in(kept, _BEST), forest_in(kept, _FRONT)
        self._inner = inner(guided(data), settings, state)

    def step(self) -> GenerationRecord:
        record: GenerationRecord = self._inner.step()
        return record

    def save(self, finished: bool) -> None:
        state = self._state
        self._inner.save(finished)
        if state.search:
            state.search |= forest_arrays(state.best, _BEST) | forest_arrays(state.front, _FRONT)
        found = [*state.best.trees(), *state.front.trees()]
        state.best, state.front = Chooser(self._data, self._settings.gp).choose(found)
