"""The settings that the search for sums reads."""

from typing import Annotated

from pydantic import Field

from roids.expression.operators import NAMES
from roids.search.settings import GpSettings, RunSettings

_FOR_LAWS = {"divide", "sqrt", "log", "exp"}
_DEEPEST = 64


class SumGp(GpSettings):
    max_nesting: Annotated[int, Field(ge=0, le=_DEEPEST)] | None = None

    @property
    def nesting_limit(self) -> int:
        return _DEEPEST if self.max_nesting is None else self.max_nesting

    @property
    def term_operations(self) -> list[int]:
        """With `aq` and `power` at hand, poles and kinks are left to the law finder."""
        is_smooth = {"aq", "power"} <= set(self.primitives)
        left_out = _FOR_LAWS | ({"cos"} if "sin" in self.primitives else set()) if is_smooth else ()
        return [op for op in self.operations if NAMES[op] not in left_out]


class SumSettings(RunSettings):
    gp: SumGp
