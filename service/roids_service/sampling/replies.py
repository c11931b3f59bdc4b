"""Drawing subsets from a pool, and putting them in the form of a reply."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.sampling.pool import CasePool

Subsets = Mapping[int, NDArray[np.int64]]


def draw(pool: CasePool, generation: int, count: int) -> Subsets:
    return {each: pool.subset(each) for each in range(generation, generation + count)}


def reply_fields(pool: CasePool, subsets: Subsets) -> dict[str, Any]:
    base = pool.settings.index_base
    return {
        "subsets": [
            {"generation": generation, "cases": (cases + base).tolist()}
            for generation, cases in subsets.items()
        ],
        "excluded": (pool.excluded + base).tolist(),
        "settings": pool.settings.model_dump(),
        "warnings": [{"code": each.code, "detail": each.detail} for each in pool.warnings],
    }
