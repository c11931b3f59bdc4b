"""A run's settings. The defaults are the `paper` preset: Table 2 and Section 5.2."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from roids.data.problems import find_problem
from roids.data.split import Dataset
from roids.sampling.pool import check_subset_fits
from roids.sampling.settings import (
    RefreshSettings,
    Seed,
    SessionSettings,
    Settings,
    SubsetSettings,
    draw_seed,
)

Probability = Annotated[float, Field(ge=0, le=1)]


class RunSampling(SubsetSettings, RefreshSettings):
    method: Literal["roids", "ids", "rds", "none", "lof_ids"] = "roids"


class GpSettings(Settings):
    population_size: Annotated[int, Field(ge=2, le=1_000_000)] = 500
    generations: Annotated[int, Field(ge=1, le=10_000_000)] = 500
    # The paper caps only the depth. Its trees stay far under this size.
    max_size: Annotated[int, Field(ge=1, le=1_000_000)] = 10_000
    # Python parses at most 200 nested brackets, and a level can open two.
    max_depth: Annotated[int, Field(ge=1, le=64)] = 17
    max_seconds: Annotated[float, Field(gt=0)] | None = None
    tournament_size: Annotated[int, Field(ge=1, le=1000)] = 7
    crossover_rate: Probability = 0.8
    mutation_rate: Probability = 0.05
    candidates: Literal["generation_best", "all"] = "generation_best"
    threads: Annotated[int, Field(ge=1, le=64)] = 1


class RunSettings(Settings):
    preset: Literal["paper"] = "paper"
    engine: Literal["native", "deap"] = "native"
    seed: Seed = Field(default_factory=draw_seed)
    sampling: RunSampling = RunSampling()
    gp: GpSettings = GpSettings()

    def sampler(self) -> SessionSettings | None:
        """The sampler's settings, or None if every case is used."""
        if self.sampling.method == "none":
            return None
        method = self.sampling.method.removeprefix("lof_")
        return SessionSettings.parse(
            {**self.sampling.model_dump(), "method": method, "seed": self.seed}
        )


def resolve_settings(
    data: Dataset,
    *,
    preset: str | None = None,
    engine: str | None = None,
    seed: int | str | None = None,
    sampling: Mapping[str, Any] | None = None,
    gp: Mapping[str, Any] | None = None,
    problem: str | None = None,
) -> RunSettings:
    """The preset with single settings overridden, checked against the data."""
    gp = dict(gp or {})
    if problem is not None and gp.get("generations") is None:
        gp["generations"] = find_problem(problem).generations
    settings = RunSettings.parse(
        {"preset": preset, "engine": engine, "seed": seed, "sampling": sampling, "gp": gp}
    )
    if sampler := settings.sampler():
        check_subset_fits(sampler, len(data.train))
    return settings
