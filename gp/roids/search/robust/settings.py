"""The `robust` preset's settings and their defaults."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from roids.data.split import Dataset
from roids.errors import InvalidInputError
from roids.expression import operators
from roids.expression.operators import FUNCTIONS, OPERATORS
from roids.expression.parsing import LONGEST_TEXT
from roids.expression.trees import Tree
from roids.search.robust import schedule
from roids.search.settings import ARITHMETIC, Given
from roids.search.sums.settings import SumGp, SumSettings

_DEFAULTS: Given = {
    "population_size": 40,
    "generations": schedule.GENERATIONS,
    "primitives": [
        *("add", "subtract", "multiply", "divide", "power", "sqrt", "square"),
        *("exp", "log", "sin", "cos", "tanh", "aq"),
    ],
    "tournament_size": 3,
    "crossover_rate": 0.25,
}
_PAPER_ONLY = ("mutation_rate", "max_depth", "candidates")
_SIZES = (100, 400)  # The default max_size lies between these, as the features require.
_LARGEST_FORMULA = 1000
# Constants can't be tuned on a handful of cases, and more than this many cost more than they tell.
_SUBSETS = (256, 2048)
# On so few cases, changing subsets keep the search from settling on a formula that only fits those.
_EASILY_OVERFITTED = range(64, 201)


class RobustGp(SumGp):
    stop_when_found: bool = False
    formula: Annotated[str, Field(max_length=LONGEST_TEXT)] | None = None
    bounds: dict[str, Annotated[list[float | None], Field(min_length=2, max_length=2)]] | None = (
        None
    )

    @property
    def _opcodes(self) -> set[int]:
        named = (op for op, e in OPERATORS.items() if (e.variant_of or e.name) in self.primitives)
        has_knees = {"power", "exp"} <= set(self.primitives)  # Whoever does without wants none.
        knees = (operators.MINIMUM, operators.MAXIMUM) * has_knees
        return {*ARITHMETIC, operators.VARIABLE, operators.CONSTANT, operators.ABS, *knees, *named}

    def allows(self, tree: Tree) -> bool:
        """By `max_size`, `primitives` and `max_nesting`."""
        if len(tree.ops) > self.max_size or not self._opcodes.issuperset(tree.ops.tolist()):
            return False
        nesting = tree.fold(lambda *_: 0, lambda op, inner: max(inner) + (op in FUNCTIONS))
        return nesting <= self.nesting_limit and bool(np.isfinite(tree.values).all())


class RobustSettings(SumSettings):
    gp: RobustGp

    @classmethod
    def searched(cls, data: Dataset) -> Dataset:
        return data.averaged

    @classmethod
    def with_defaults(
        cls, data: Dataset, problem: str | None, sampling: Given, gp: Given
    ) -> tuple[Given, Given]:
        for name in gp.keys() & _PAPER_ONLY:
            raise _not_robust(f"gp.{name} has no meaning")
        room = 4 * data.table.X.shape[1] + 20  # For a linear formula, and a little more.
        max_size = min(max(_SIZES[0], room), _SIZES[1])
        # Whoever asks for a number of generations gets them all.
        own = {"max_size": max_size, "stop_when_found": "generations" not in gp}
        return _sampling(len(data.train), sampling), {**_DEFAULTS, **own, **gp}

    def check(self) -> None:
        if self.engine == "deap":
            raise _not_robust('engine "deap" is not available')
        if self.gp.max_size > _LARGEST_FORMULA:
            raise _not_robust(f"gp.max_size can be at most {_LARGEST_FORMULA}")
        if self.gp.bounds and self.gp.formula is None:
            raise InvalidInputError(
                "invalid_request", "Bounds are for the constants of your own form. Give a formula."
            )
        if self.gp.formula is not None and self.gp.min_seconds:
            raise InvalidInputError(
                "invalid_request", "With gp.formula nothing is searched for. Leave min_seconds out."
            )


def _sampling(n_cases: int, given: Given) -> Given:
    """Whoever sets any sampling setting wants ROIDS, unless they name another method."""
    least, most = _SUBSETS
    sampling_pays = n_cases > most or n_cases in _EASILY_OVERFITTED
    method = "roids" if given else "rds" if sampling_pays else "none"
    defaults: dict[str, Any] = {"method": method}
    if "rate" not in given and given.get("method", method) != "none":
        defaults["size"] = min(most, max(n_cases // 2, min(least, n_cases * 2 // 3)))
    return {**defaults, **given}


def _not_robust(cause: str) -> InvalidInputError:
    return InvalidInputError(
        "invalid_request", f'{cause} under preset "robust". Leave it out, or set preset to "paper".'
    )
