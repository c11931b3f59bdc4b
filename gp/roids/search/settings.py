"""A run's settings, with their bounds. `presets` has their defaults."""

from typing import Annotated, Literal

from pydantic import Field

from roids.expression.trees import NAMES
from roids.sampling.settings import RefreshSettings, Seed, SessionSettings, Settings, SubsetSettings

Probability = Annotated[float, Field(ge=0, le=1)]
Primitive = Literal[
    "add",
    "subtract",
    "multiply",
    "aq",
    "divide",
    "sin",
    "cos",
    "tanh",
    "exp",
    "log",
    "sqrt",
    "square",
    "abs",
    "negative",
]


class RunSampling(SubsetSettings, RefreshSettings):
    method: Literal["roids", "ids", "rds", "none", "lof_ids"] = "roids"


class GpSettings(Settings):
    """The last three belong to the `paper` preset alone."""

    population_size: Annotated[int, Field(ge=2, le=1_000_000)]
    generations: Annotated[int, Field(ge=1, le=10_000_000)]
    max_size: Annotated[int, Field(ge=1, le=1_000_000)]
    max_seconds: Annotated[float, Field(gt=0)] | None = None
    primitives: Annotated[list[Primitive], Field(min_length=1, max_length=64)]
    selection: Literal["tournament", "lexicase"] = "tournament"
    tournament_size: Annotated[int, Field(ge=1, le=1000)]
    crossover_rate: Probability
    threads: Annotated[int, Field(ge=1, le=64)] = 1
    mutation_rate: Probability | None = None
    # Python parses at most 200 nested brackets, and a level can open two.
    max_depth: Annotated[int, Field(ge=1, le=64)] | None = None
    candidates: Literal["generation_best", "all"] | None = None

    @property
    def operations(self) -> list[int]:
        """The primitives' opcodes, whatever order they were named in."""
        return sorted({NAMES.index(name) for name in self.primitives})


class RunSettings(Settings):
    preset: Literal["robust", "paper"]
    engine: Literal["native", "deap"] = "native"
    seed: Seed
    sampling: RunSampling
    gp: GpSettings

    def sampler(self) -> SessionSettings | None:
        """The sampler's settings, or None if every case is used."""
        if self.sampling.method == "none":
            return None
        method = self.sampling.method.removeprefix("lof_")
        return SessionSettings.parse(
            {**self.sampling.model_dump(), "method": method, "seed": self.seed}
        )
