"""Strata: a caller's label for each case, and the numbers that stand for them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.order import Indices

Label = str | int | float | bool | None
LONGEST_LABEL = 256


def labels_of(strata: Any, n_cases: int) -> tuple[Label, ...]:
    """`strata` as plain values. NaN is no label, like None, and those cases are one stratum."""
    if isinstance(strata, str | bytes | Mapping) or not isinstance(strata, Iterable):
        raise _invalid("strata is not a list. Give a label for each case, in the cases' order.")
    given = strata.tolist() if hasattr(strata, "tolist") else strata
    labels = [each.item() if isinstance(each, np.generic) else each for each in given]
    if len(labels) != n_cases:
        raise _invalid(f"strata has {len(labels)} labels for {n_cases} cases. Give one for each.")
    for label in labels:
        if not isinstance(label, Label) or (isinstance(label, str) and len(label) > LONGEST_LABEL):
            raise _invalid(
                f"strata holds a {type(label).__name__} that is no label. Use numbers, booleans "
                f"or strings of up to {LONGEST_LABEL} characters."
            )
    return tuple(label if label == label else None for label in labels)


def numbered(labels: tuple[Label, ...]) -> Indices:
    """Each case's stratum, counted from 0 in the order of first appearance."""
    numbers: dict[Label, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)


def _invalid(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_request", detail)
