"""What a run records of each generation."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class GenerationRecord:
    """`subset_mse` is the fittest individual's, and `validation_mse` the best candidate's."""

    generation: int
    subset_mse: float | None
    validation_mse: float | None
    mean_size: float


def finite_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
