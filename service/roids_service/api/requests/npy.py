"""Reading a matrix from the bytes of a `.npy` file."""

import io
import math

import numpy as np
from numpy.lib import format as npy_format

from roids.errors import InvalidInputError
from roids_service import limits

_HEADER_READERS = {
    (1, 0): npy_format.read_array_header_1_0,
    (2, 0): npy_format.read_array_header_2_0,
}


def read_matrix(body: bytes) -> np.ndarray:
    """A view of `body`. Nothing is allocated on the header's word, and objects are refused."""
    file = io.BytesIO(body)
    try:
        shape, fortran_order, dtype = _HEADER_READERS[npy_format.read_magic(file)](file)
    except Exception:  # NumPy's parser raises many kinds for a damaged header.
        raise _invalid("it has no valid header of version 1.0 or 2.0") from None
    if dtype.kind not in "biuf":
        raise _invalid("its values are not real numbers")
    if len(shape) != 2 or not all(0 < length <= len(body) for length in shape):
        raise _invalid("its shape is not that of the rows and columns that it holds")
    cells = math.prod(shape)
    limits.MATRIX_CELLS.check(cells, "The number of values in errors")
    if cells * dtype.itemsize != len(body) - file.tell():
        raise _invalid(
            f"its header announces {cells * dtype.itemsize} bytes of values, "
            f"but {len(body) - file.tell()} follow"
        )
    values = np.frombuffer(body, dtype, cells, file.tell())
    return values.reshape(tuple(map(int, shape)), order="F" if fortran_order else "C")


def _invalid(cause: str) -> InvalidInputError:
    return InvalidInputError(
        "invalid_npy",
        f"The body is not a .npy matrix of errors: {cause}. Write a two-dimensional array of "
        "numbers with numpy.save.",
    )
