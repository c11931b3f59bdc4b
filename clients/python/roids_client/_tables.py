"""DataFrames and arrays as the rows of a JSON body."""

import datetime
import enum
import math
import numbers
from decimal import Decimal
from typing import Any

import numpy as np


def run_data(data: dict[str, Any]) -> dict[str, Any]:
    """With a DataFrame's names and categories, and with `X_test` in the order of `X`."""
    data, X = dict(data), data.get("X")
    if names := names_of(X):
        given = data.setdefault("feature_names", names)
        dtypes = zip(given, getattr(X, "dtypes", ()), strict=False)
        if kinds := {name: "category" for name, kind in dtypes if str(kind) == "category"}:
            data["kinds"] = kinds | data.get("kinds", {})
    if "X_test" in data:
        data["X_test"] = _in_order(data["X_test"], names or data.get("feature_names"))
    for name in data.keys() & {"X", "y", "X_test", "y_test", "groups"}:
        data[name] = cells_of(data[name])
    return data


def names_of(X: Any) -> list[str] | None:
    """None for an array, and for a DataFrame whose columns are only numbered."""
    labels = list(getattr(X, "columns", ()))
    if all(isinstance(label, int | np.integer) and label == at for at, label in enumerate(labels)):
        return None
    return [_name(label) for label in labels]


def _in_order(X: Any, wanted: list[str] | None) -> Any:
    names = names_of(X)
    if not names or not wanted or names == list(wanted) or not set(names) & set(wanted):
        return X
    if absent := [name for name in wanted if name not in names]:
        raise ValueError(f'X_test has no column "{absent[0]}". Give it the columns of X.')
    return X[[X.columns[names.index(name)] for name in wanted]]


def _name(label: Any) -> str:
    if isinstance(label, enum.Enum):
        return label.value if isinstance(label.value, str) else label.name
    return str(label)


def cells_of(values: Any) -> Any:
    """What is no table is sent as it is, and the server names its fault."""
    try:
        array = np.asarray(values)
    except ValueError:
        return values
    if array.dtype.kind in "iub" or (array.dtype.kind == "f" and not np.isnan(array).any()):
        return values
    if array.dtype.kind == "M":
        return np.datetime_as_string(array)
    return np.frompyfunc(_cell, 1, 1)(np.asarray(values, dtype=object))


def _cell(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        value = value.value
    if value is None or isinstance(value, str | bool | list | dict):
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(days=1)
    if isinstance(value, numbers.Real | Decimal):
        return None if math.isnan(value) else float(value)
    text = value.isoformat() if isinstance(value, datetime.date) else str(value)
    return None if text in ("NaT", "<NA>") else text
