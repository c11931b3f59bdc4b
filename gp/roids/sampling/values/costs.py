"""What a caller says that each case costs."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.order import Floats

_BOUNDS = 1e-100, 1e100


def costs_of(costs: Any, n_cases: int) -> Floats | Literal["values"]:
    if isinstance(costs, str) and costs == "values":
        return "values"
    is_list = isinstance(costs, Iterable) and not isinstance(costs, str | bytes | Mapping)
    try:
        given = np.array(costs if hasattr(costs, "__array__") or not is_list else [*costs])
    except ValueError:
        given = np.array(None)
    if not is_list or given.ndim != 1 or given.dtype.kind not in "iuf":
        cause = 'is neither a list of numbers nor "values"'
    elif len(given) != n_cases:
        cause = f"has {len(given)} numbers for {n_cases} cases"
    elif not (is_sound := (given >= _BOUNDS[0]) & (given <= _BOUNDS[1])).all():
        cause = f"has {given[is_sound.argmin()]:g} at place {is_sound.argmin()}, counted from 0"
    else:
        return given.astype(np.float64)
    raise InvalidInputError(
        "invalid_request", f"costs {cause}. Give a finite number above 0 for each case."
    )
