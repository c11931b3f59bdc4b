"""The cells of a race that are known, as the caller gave them, and the order of its cases."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.order import NO_CASES, Floats, Indices
from roids.sampling.settings import Count, Settings, ValueSettings
from roids.sampling.values.gaps import gaps_of
from roids.sampling.values.matrix import as_matrix, as_told
from roids.streams import output, stream_for

_LISTS = ("members", "cases", "values")
_MOST_CELLS = 2**62


class _Shape(Settings):
    n_members: Count
    n_cases: Count


class Known(NamedTuple):
    """Members and cases count from 0."""

    members: Indices
    cases: Indices
    values: Floats
    n_members: int
    n_cases: int
    are_booleans: bool

    @classmethod
    def of(cls, known: Any, shape: Mapping[str, Any], settings: ValueSettings) -> Self:
        """From a matrix, a mapping with three lists, or None. `shape` has the counts given."""
        stated = {name: value for name, value in shape.items() if value is not None}
        if known is None or isinstance(known, Mapping):
            given = {**(known or dict.fromkeys(_LISTS, ())), **stated}
            return cls._listed([given.pop(name, None) for name in _LISTS], given, settings)
        matrix, is_known = by_member(known, settings)
        own = _Shape.parse({"n_members": len(matrix), "n_cases": matrix.shape[1]} | stated)
        check_shape(matrix, (own.n_members, own.n_cases), settings, "known")
        places = np.flatnonzero(is_known)
        members, cases = np.divmod(places, own.n_cases)
        values = matrix[members, cases]
        return cls(members, cases, values, own.n_members, own.n_cases, are_booleans(known))

    @classmethod
    def _listed(cls, lists: list[Any], shape: dict[str, Any], settings: ValueSettings) -> Self:
        own = _Shape.parse(shape)
        if own.n_members * own.n_cases > _MOST_CELLS:
            raise _invalid("n_members times n_cases is past 2^62. Race on fewer cases.")
        if not all(hasattr(each, "__len__") for each in lists) or len({*map(len, lists)}) > 1:
            raise _invalid("members, cases and values must be three lists of the same length.")
        members = indices_of(lists[0], own.n_members, settings, "members")
        cases = indices_of(lists[1], own.n_cases, settings, "cases")
        values = as_told(lists[2]) if len(members) else np.empty(0)
        if values.ndim > 1:
            raise _invalid("values must have one number for each known cell.")
        return cls(members, cases, values, own.n_members, own.n_cases, are_booleans(lists[2]))

    def with_block(
        self, members: Indices, cases: Indices, values: Floats, are_booleans: bool
    ) -> Self:
        return self._replace(
            members=np.append(self.members, members.repeat(len(cases))),
            cases=np.append(self.cases, np.tile(cases, len(members))),
            values=np.append(self.values, values),
            are_booleans=are_booleans,
        )

    def as_lists(self, base: int) -> dict[str, Any]:
        lists = self.members + base, self.cases + base, self.values
        return dict(zip(self._fields, (*lists, self.n_members, self.n_cases), strict=False))


def by_member(values: Any, settings: ValueSettings) -> tuple[Floats, Any]:
    """`values` and which of them are known, as (members, cases)."""
    if isinstance(values, np.ma.MaskedArray):  # Marking its gaps would take half of a step's time.
        sent, is_known = as_matrix(values.data), ~np.ma.getmaskarray(values)
    else:
        is_known = ~gaps_of(sent := as_matrix(values))
    return (sent.T, is_known.T) if settings.layout == "cases_by_individuals" else (sent, is_known)


def check_shape(matrix: Floats, shape: tuple[int, int], settings: ValueSettings, name: str) -> None:
    if matrix.shape != shape:
        row, turn = ("case", -1) if settings.layout == "cases_by_individuals" else ("member", 1)
        height, width = matrix.shape[::turn]
        raise InvalidInputError(
            "shape_mismatch",
            f"{name} gave {height} rows of {width} values, for {shape[0]} members and {shape[1]} "
            f"cases. Give one row per {row}, or change layout.",
        )


def indices_of(given: Any, count: int, settings: ValueSettings, name: str) -> Indices:
    base = settings.index_base
    try:
        numbers = np.asarray(given if hasattr(given, "__array__") else [*given])
        numbers = numbers if numbers.dtype.kind in "iuf" else np.array(np.nan)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array(np.nan)
    if numbers.ndim == 1 and not len(numbers):
        return NO_CASES
    if numbers.ndim == 1 and base <= numbers.min() <= numbers.max() < count + base:
        indices = numbers.astype(np.int64)
        if (indices == numbers).all():
            return indices - base
    raise _invalid(f"{name} must be a list of whole numbers from {base} to {count - 1 + base}.")


def are_booleans(values: Any) -> bool:
    """Whether they are passes and failures by their type. No number shows that."""
    if isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.object_:
        return all(map(are_booleans, values))
    return values is None or values is np.ma.masked or np.asarray(values).dtype == np.bool_


def case_order(seed: int | str, n_cases: int, count: int, excluded: Indices = NO_CASES) -> Indices:
    """The first `count` cases, or all, in the random order in which every member meets them."""
    order = _drawn(seed, n_cases, 1 << (count + len(excluded) - 1).bit_length())
    return (order[~np.isin(order, excluded)] if len(excluded) else order)[:count]


@functools.lru_cache(maxsize=8)
def _drawn(seed: int | str, n_cases: int, count: int) -> Indices:
    """Cases are drawn with replacement, and repeats dropped: the time follows `count` alone.

    After as many draws as there are cases, the rest follow in the order of random keys.
    """
    stream = stream_for("race", seed)
    for n_draws in min(2 * count + 32, n_cases), n_cases:
        draws = (output(stream, np.arange(n_draws)) % np.uint64(n_cases)).astype(np.int64)
        order = draws[np.sort(np.unique(draws, return_index=True)[1])]
        if len(order) >= count:
            return np.asarray(order[:count])
        if n_draws == n_cases:
            break
    rest = np.delete(np.arange(n_cases), order)
    return np.append(order, rest[np.argsort(output(stream, rest + n_cases))])


def _invalid(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_request", detail)
