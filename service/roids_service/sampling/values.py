"""A request's errors, as the library takes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.errors import InvalidInputError
from roids_service import limits

Values = NDArray[Any]


def masked(values: Values | None, not_evaluated: Values | None) -> Values | None:
    """Checked against the limit. For flat values, `not_evaluated` has one row."""
    if values is not None:
        limits.MATRIX_CELLS.check(values.size, "The number of values in errors")
    if not_evaluated is None:
        return values
    if values is None or np.atleast_2d(values).shape != not_evaluated.shape:
        raise InvalidInputError(
            "shape_mismatch",
            "not_evaluated is not shaped like errors. Give true or false for each of its cells.",
        )
    return np.ma.masked_array(values, not_evaluated.reshape(values.shape) != 0)
