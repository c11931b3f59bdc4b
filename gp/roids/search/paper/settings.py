"""The `paper` preset's settings and their defaults."""

from typing import Annotated, Literal

from pydantic import Field

from roids.data.problems.catalog import find_problem
from roids.data.split import Dataset
from roids.errors import InvalidInputError
from roids.search.settings import Given, GpSettings, Probability, RunSettings

# Table 2 and Section 5.2.
_DEFAULTS: Given = {
    "population_size": 500,
    "generations": 500,
    "max_size": 10_000,  # The paper caps only the depth. Its trees stay far under this size.
    "primitives": ["add", "subtract", "multiply", "aq", "sin", "cos", "negative"],
    "tournament_size": 7,
    "crossover_rate": 0.8,
    "mutation_rate": 0.05,
    "max_depth": 17,
    "candidates": "generation_best",
}


class PaperGp(GpSettings):
    mutation_rate: Probability
    # Python parses at most 200 nested brackets, and a level can open two.
    max_depth: Annotated[int, Field(ge=1, le=64)]
    candidates: Literal["generation_best", "all"]


class PaperSettings(RunSettings):
    gp: PaperGp

    @classmethod
    def with_defaults(
        cls, data: Dataset, problem: str | None, sampling: Given, gp: Given
    ) -> tuple[Given, Given]:
        if data.table.weights is not None:
            raise InvalidInputError(
                "invalid_request",
                'Preset "paper" takes no weights. Leave them out, or use "robust".',
            )
        if gp.keys() & {"formula", "bounds"}:
            raise InvalidInputError(
                "invalid_request", 'gp.formula needs preset "robust". Leave the preset out.'
            )
        own = {} if problem is None else {"generations": find_problem(problem).generations}
        return sampling, {**_DEFAULTS, **own, **gp}

    def check(self) -> None:
        if "power" in self.gp.primitives:
            raise InvalidInputError(
                "invalid_request",
                'gp.primitives can have "power" only under preset "robust". Leave it out.',
            )
