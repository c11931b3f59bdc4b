"""Fields that are lists of numbers in JSON, and float64 arrays once they are validated."""

from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

Floats = NDArray[np.float64]


def _vector(values: list[float]) -> Floats:
    return np.array(values, dtype=np.float64)


def _matrix(rows: list[list[Any]], kind: Any = np.float64) -> Floats:
    width = len(rows[0]) if rows else 0
    for position, row in enumerate(rows):
        if len(row) != width:
            raise ValueError(
                f"row {position} has {len(row)} values, but row 0 has {width}; "
                "give every row the same length"
            )
    return np.array(rows, dtype=kind).reshape(len(rows), width)


def _values(values: list[Any]) -> NDArray[Any]:
    """Booleans stay so, since a race knows their bounds."""
    return np.array(values, None if values and type(values[0]) is bool else np.float64)


def _errors(rows: list[list[Any]]) -> NDArray[Any]:
    return _matrix(rows, None if rows and rows[0] and type(rows[0][0]) is bool else np.float64)


def _cells(values: list[Any]) -> NDArray[Any]:
    return _vector(values) if set(map(type, values)) <= {float} else np.array(values, dtype=object)


def _rows(rows: list[list[Any]]) -> NDArray[Any]:
    are_numbers = set(map(type, chain.from_iterable(rows))) <= {float}
    return _matrix(rows, np.float64 if are_numbers else object)


def _list_of(item: core_schema.CoreSchema) -> core_schema.CoreSchema:
    # Without fail_fast, a million wrong values would make a million messages.
    return core_schema.list_schema(item, fail_fast=True)


def _dumped(array: Floats, info: core_schema.SerializationInfo) -> Any:
    return array.tolist() if info.mode_is_json() else array


def _array(convert: Callable[[Any], Floats], item: core_schema.CoreSchema) -> GetPydanticSchema:
    dump = core_schema.plain_serializer_function_ser_schema(_dumped, info_arg=True)
    return GetPydanticSchema(
        lambda _type, _handler: core_schema.no_info_after_validator_function(
            convert, _list_of(item), serialization=dump
        )
    )


_NUMBER = core_schema.float_schema(strict=True, allow_inf_nan=False)
_ANY_FLOAT = core_schema.float_schema(strict=True, allow_inf_nan=True)
_TRUTH = core_schema.bool_schema(strict=True)
_NUMBER_OR_FAILURE = core_schema.nullable_schema(
    core_schema.union_schema(
        [_ANY_FLOAT, _TRUTH],
        mode="left_to_right",
        custom_error_type="float_type",
        # Generated clients would wrap each value of a union in an object.
        metadata={"pydantic_js_functions": [lambda _schema, handler: handler(_ANY_FLOAT)]},
    )
)
_CELL = core_schema.nullable_schema(
    core_schema.union_schema(
        [_NUMBER, core_schema.bool_schema(strict=True), core_schema.str_schema(max_length=10_000)],
        mode="left_to_right",
        custom_error_type="cell_type",
        custom_error_message="give a finite number, a boolean, null or at most 10,000 characters",
    )
)

# These two are arrays of objects, unless they hold nothing but numbers.
Cells = Annotated[NDArray[Any], _array(_cells, _CELL)]
Rows = Annotated[NDArray[Any], _array(_rows, _list_of(_CELL))]
Vector = Annotated[Floats, _array(_vector, _NUMBER)]
ErrorMatrix = Annotated[Floats, _array(_errors, _list_of(_NUMBER_OR_FAILURE))]
FitnessVector = Annotated[Floats, _array(_values, _NUMBER_OR_FAILURE)]
Mask = Annotated[Floats, _array(_matrix, _list_of(_TRUTH))]
IndexVector = Annotated[Floats, _array(_vector, core_schema.int_schema(ge=0, lt=2**53))]
