"""The searches by name: their settings, new or stored, and how each is opened."""

import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Protocol

from roids.data.split import Dataset
from roids.sampling.samplers import sampler_for
from roids.sampling.settings import Settings, draw_seed
from roids.search.checkpoint import Checkpoint
from roids.search.forms.own import OwnForm
from roids.search.history import GenerationRecord
from roids.search.judging.judge import Candidate
from roids.search.robust.settings import RobustSettings
from roids.search.settings import Given, RunSettings

# A search's RunSettings and its Search, within `roids.search`. They are imported when first used,
# so that checking settings loads no kernels. Stored runs have these names.
PRESETS = {
    "robust": ("robust.settings:RobustSettings", "robust.search:RobustSearch"),
    "paper": ("paper.settings:PaperSettings", "paper.search:PaperSearch"),
}

if TYPE_CHECKING:
    PresetName = str
else:
    PresetName = Literal[tuple(PRESETS)]


class Search(Protocol):
    """A preset's way from one generation to the next.

    It is made from the data, its settings and a Checkpoint, which it carries forward in place.
    """

    def step(self) -> GenerationRecord: ...

    def save(self, finished: bool) -> list[Candidate] | None:
        """Bring the checkpoint up to date, and propose candidates to the judge.

        With None, the search has put its own choice into the checkpoint.
        """


class _Choice(Settings):
    preset: PresetName


def resolve_settings(
    data: Dataset,
    *,
    preset: str | None = None,
    engine: str | None = None,
    seed: int | str | None = None,
    sampling: Given | None = None,
    gp: Given | None = None,
    problem: str | None = None,
    folds: int | str | None = None,
) -> RunSettings:
    """The preset with single settings overridden, checked against the data. None is no override."""
    if preset is None:
        preset = "paper" if engine == "deap" else "robust"
    kind = _settings_of(preset)
    whole, data = data, kind.searched(data)
    sampling, gp = kind.with_defaults(data, problem, _given(sampling), _given(gp))
    seed = draw_seed() if seed is None else seed
    chosen = {"preset": preset, "engine": engine, "seed": seed, "folds": folds}
    settings = kind.parse({**chosen, "split": data.by, "sampling": sampling, "gp": gp})
    settings.check()
    settings.check_noise(whole.table)
    if isinstance(settings, RobustSettings) and settings.gp.formula is not None:
        OwnForm(whole, settings.gp, settings.gp.formula, settings.gp.bounds)
    if sampler := settings.sampler():
        sampler_for(sampler, len(data.train)).check_subset_fits()
    return settings


def stored_settings(values: Mapping[str, Any]) -> RunSettings:
    """Settings again, from what their `model_dump` gave."""
    gp = {name: value for name, value in values["gp"].items() if value is not None}
    return _settings_of(values.get("preset")).parse({**values, "gp": gp})


def open_search(data: Dataset, settings: RunSettings, state: Checkpoint) -> Search:
    search: Search = _imported(PRESETS[settings.preset][1])(data, settings, state)
    return search


def _settings_of(preset: object) -> type[RunSettings]:
    kind: type[RunSettings] = _imported(PRESETS[_Choice.parse({"preset": preset}).preset][0])
    return kind


def _imported(name: str) -> Any:
    return pkgutil.resolve_name(f"roids.search.{name}")


def _given(overrides: Given | None) -> dict[str, Any]:
    return {name: value for name, value in (overrides or {}).items() if value is not None}
