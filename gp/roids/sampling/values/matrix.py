"""Reading a caller's errors as a matrix of numbers."""

import hashlib
import sys
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.errors import InvalidInputError
from roids.sampling.settings import SamplingSettings
from roids.sampling.values.gaps import gaps_of, with_gaps

_MOST_CHECKED_WHOLE = 2**14
_Masked = type(np.ma.masked)
_NUMBER_TYPES = (int, float, np.integer, np.floating, np.bool_, type(None), _Masked)


def as_matrix(errors: Any) -> NDArray[np.float64]:
    """`errors` as float64 in the layout that it came in, with NaN for None and gaps for masks."""
    if isinstance(errors, np.ma.MaskedArray):
        return with_gaps(as_matrix(errors.filled(0)), np.ma.getmaskarray(errors))
    if isinstance(errors, Sequence) and not isinstance(errors, str | bytes):
        matrix = _from_rows(errors)
    else:
        matrix = np.asarray(errors)
        if matrix.ndim == 2 and matrix.dtype.kind == "O":
            matrix = _from_rows(list(matrix))
    if matrix.size == 0:
        raise _invalid("errors is empty. Send at least one individual's errors on every case.")
    if matrix.ndim != 2:
        raise _invalid(
            f"errors has {matrix.ndim} dimensions, not 2. Send one row per individual, with one "
            "value per case."
        )
    if matrix.dtype.kind not in "biuf":
        raise _invalid(f"errors holds values of type {matrix.dtype.name}. Send real numbers.")
    return np.asarray(matrix, dtype=np.float64)


def as_told(values: Any) -> NDArray[np.float64]:
    """A matrix, or a flat array if `values` has one number for each member."""
    if isinstance(values, Sequence) and not isinstance(values, str | bytes):
        is_flat = len(values) > 0 and isinstance(values[0], _NUMBER_TYPES)
    else:
        is_flat = np.ndim(values) == 1
    return as_matrix([values])[0] if is_flat else as_matrix(values)


def by_individual(errors: Any, settings: SamplingSettings, n_cases: int | None) -> NDArray[Any]:
    """`errors` with the shape (individuals, cases), checked against `n_cases` if that is known."""
    sent = as_matrix(errors)
    transposed = settings.layout == "cases_by_individuals"
    matrix = sent.T if transposed else sent
    if n_cases is not None and matrix.shape[1] != n_cases:
        row = "case" if transposed else "individual"
        other = "individuals_by_cases" if transposed else "cases_by_individuals"
        raise InvalidInputError(
            "shape_mismatch",
            f"errors has {sent.shape[0]} rows of {sent.shape[1]} values, but n_cases is {n_cases}. "
            f'Send one row per {row}, or set layout to "{other}".',
        )
    return matrix


def identified(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], str]:
    """A copy of `values` and its digest, both the same however a failure or a zero was written."""
    matrix = _canonical(values)
    digest = hashlib.sha256(str(matrix.shape).encode())
    digest.update(matrix.data)
    return matrix, digest.hexdigest()


def checksummed(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], str]:
    """As `identified`, for every generation's values: SHA-256 would be most of their time.

    A checksum only tells a session's repeated call from a new one, so nobody gains by forging it.
    """
    is_plain = values.size > _MOST_CHECKED_WHOLE and np.isfinite(values).all()
    matrix = np.ascontiguousarray(values) if is_plain else _canonical(values)
    bits = matrix.view(np.uint64)
    if matrix.size <= _MOST_CHECKED_WHOLE or matrix.ndim == 1:
        return matrix, f"{matrix.shape} {zlib.crc32(matrix.data)} {bits.sum()}"
    sums = (zlib.crc32(np.einsum(f"ij->{axis}", bits).data) for axis in "ij")
    return matrix, f"{matrix.shape} {[*sums]}"


@np.errstate(invalid="ignore")
def _canonical(values: NDArray[np.float64]) -> NDArray[np.float64]:
    matrix = np.add(values, 0.0, order="C")
    if not (is_finite := np.isfinite(matrix)).all():
        matrix[~is_finite] = np.nan
        matrix = np.ascontiguousarray(with_gaps(matrix, gaps_of(values)))
    return matrix


def sum_of_rows(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Add the rows in their order, which `np.sum` does not promise. `values` is overwritten."""
    total: NDArray[np.float64] = values[0]
    if len(values) > values.shape[1]:
        total = np.add.accumulate(values, out=values)[-1]
    else:
        for row in values[1:]:
            total += row
    return total


def _from_rows(rows: Sequence[Any]) -> NDArray[np.float64]:
    converted = [_from_row(row, number) for number, row in enumerate(rows)]
    for number, row in enumerate(converted):
        if len(row) != len(converted[0]):
            raise _invalid(
                f"errors row {number} has {len(row)} values, but row 0 has {len(converted[0])}. "
                "Give every row the same length, with null where an individual failed."
            )
    return np.array(converted)


def _from_row(row: Any, number: int) -> NDArray[np.float64]:
    if isinstance(row, np.ma.MaskedArray) and row.ndim == 1:
        return with_gaps(_from_row(row.filled(0), number), np.ma.getmaskarray(row))
    if not isinstance(row, Sequence) and np.ndim(row) == 1:
        row = np.asarray(row)
    elif not isinstance(row, Sequence) or isinstance(row, str | bytes):
        raise _invalid(
            f"errors row {number} is not a list of numbers. Send a list of rows, even for one "
            "individual."
        )
    if not (isinstance(row, np.ndarray) and row.dtype.kind in "biuf"):
        kinds = set(map(type, row))
        for kind in kinds:
            if not issubclass(kind, _NUMBER_TYPES):
                raise _invalid(
                    f"errors row {number} holds a value of type {kind.__name__}. Send numbers, "
                    "with null where an individual failed."
                )
        if _Masked in kinds:
            is_gap = np.array([cell is np.ma.masked for cell in row])
            cells = [None if cell is np.ma.masked else cell for cell in row]
            return with_gaps(_from_row(cells, number), is_gap)
    try:
        return np.asarray(row, dtype=np.float64)
    except OverflowError:  # An integer past the largest float is infinite, and so a failure.
        cells = [None if cell and abs(cell) > sys.float_info.max else cell for cell in row]
        return np.asarray(cells, dtype=np.float64)


def _invalid(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_errors", detail)
