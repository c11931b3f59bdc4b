"""The settings that all searches have, with their bounds. Each adds its own, and defaults."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from roids.data.split import Dataset, SplitBy
from roids.data.table import Table
from roids.errors import InvalidInputError
from roids.expression.operators import ADD, MULTIPLY, NAMES, NEGATE, OPERATORS, PRIMITIVES, SUBTRACT
from roids.expression.trees import Tree
from roids.sampling.settings import (
    Count,
    RefreshSettings,
    Seed,
    SessionSettings,
    Settings,
    SubsetSettings,
)
from roids.search.fitting.noise import NoiseSetting

# Sums and weights are there whatever `primitives` says.
ARITHMETIC = (ADD, SUBTRACT, MULTIPLY, NEGATE)
Given = Mapping[str, Any]
Probability = Annotated[float, Field(ge=0, le=1)]
if TYPE_CHECKING:
    Primitive = str
else:
    Primitive = Literal[PRIMITIVES]


class RunSampling(SubsetSettings, RefreshSettings):
    method: Literal["roids", "ids", "rds", "none", "lof_ids", "adaptive"] = "roids"


class GpSettings(Settings):
    population_size: Annotated[int, Field(ge=2, le=1_000_000)]
    generations: Annotated[int, Field(ge=1, le=10_000_000)]
    max_size: Annotated[int, Field(ge=1, le=1_000_000)]
    max_seconds: Annotated[float, Field(gt=0)] | None = None
    max_evaluations: Count | None = None
    min_seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    primitives: Annotated[list[Primitive], Field(min_length=1, max_length=64)]
    selection: Literal["tournament", "lexicase"] = "tournament"
    tournament_size: Annotated[int, Field(ge=1, le=1000)]
    crossover_rate: Probability
    threads: Annotated[int, Field(ge=1, le=64)] = 1
    noise: NoiseSetting = "auto"

    def allows(self, tree: Tree) -> bool:
        return len(tree.ops) <= self.max_size

    @property
    def operations(self) -> list[int]:
        """The opcodes of the primitives that can be evolved, whatever order they were named in."""
        named = {NAMES.index(name) for name in self.primitives}
        return sorted(op for op in named if OPERATORS[op].on_lanes)


class RunSettings(Settings):
    """Each search has a subclass, with its own `gp`. `roids.search.presets` picks among them."""

    preset: str
    engine: Literal["native", "deap"] = "native"
    seed: Seed
    sampling: RunSampling
    gp: GpSettings
    folds: Annotated[int, Field(ge=2, le=20)] | Literal[0, "auto"] = 0
    split: SplitBy = "rows"  # Runs that were stored without it were split so.

    @classmethod
    def searched(cls, data: Dataset) -> Dataset:
        """The data as this search sees it."""
        return data

    @classmethod
    @abstractmethod
    def with_defaults(
        cls, data: Dataset, problem: str | None, sampling: Given, gp: Given
    ) -> tuple[Given, Given]:
        """`sampling` and `gp`, completed for this data. `problem` names a built-in one."""

    def check(self) -> None:
        """Raise InvalidInputError for values within the bounds that this search can't follow."""

    def check_noise(self, table: Table) -> None:
        if self.gp.noise != "auto" and table.weighting != "weights":
            raise InvalidInputError(
                "invalid_request", f"With {table.weighting}, the noise is known. Leave noise out."
            )
        if self.gp.noise == "counts" and table.classes:
            raise InvalidInputError(
                "invalid_target", "The target has two classes. For counts, set its kind to number."
            )
        is_no_count = (
            (table.y < 0) | (table.y % 1 > 0) if self.gp.noise == "counts" else np.zeros(1)
        )
        if is_no_count.any():
            at = int(is_no_count.argmax())
            raise InvalidInputError(
                "invalid_target",
                f"The target is {table.y[at]:g} in row {table.row_numbers[at]}, but counts are "
                "whole numbers from 0 on. Give the counts themselves, or leave noise out.",
            )

    def sampler(self) -> SessionSettings | None:
        """The sampler's settings, or None if every case is used."""
        if self.sampling.method == "none":
            return None
        method = self.sampling.method.removeprefix("lof_")
        own = {"method": method, "seed": self.seed}
        if method == "adaptive":  # It is given residuals, and the others their squares.
            own["transform"] = "squared"
        if method == "adaptive" and self.gp.selection == "lexicase":
            own["selection"] = self.gp.selection
        return SessionSettings.stored({**self.sampling.model_dump(), **own})
