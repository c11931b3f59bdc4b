"""A table to learn from, out of DataFrames, arrays or lists of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from roids.data.encoding import Floats
from roids.data.files.messages import FileWarning
from roids.data.files.naming import find_column
from roids.data.groups import group_numbers
from roids.data.headers import as_numbers, names_of
from roids.data.table import (
    LEAST_ROWS,
    Table,
    check_enough,
    check_lengths,
    checked_names,
    invalid_data,
)
from roids.data.weights import Weighting, given_weights, only_one, shares
from roids.errors import InvalidInputError


def table_from(
    X: Any,
    y: Any,
    *,
    feature_names: Sequence[str] | None = None,
    X_test: Any = None,
    y_test: Any = None,
    weights: Any = None,
    sigma: Any = None,
    trials: Any = None,
    groups: Any = None,
    kinds: Mapping[str, str] | None = None,
    target_kind: str | None = None,
) -> tuple[Table, list[FileWarning]]:
    """Every column keeps its place, also one that is left out. Raises InvalidInputError."""
    names = names_of(X) if feature_names is None else feature_names
    parts = [as_numbers(part) for part in (X, y, X_test, y_test) if part is not None]
    if kinds or target_kind == "category" or any(part is None for part in parts):
        table, warnings = _mixed(X, y, names, X_test, y_test, kinds or {}, target_kind)
    else:
        table = Table.from_arrays(X, y, feature_names=names, X_test=X_test, y_test=y_test)
        warnings = []
        if names is not None and _are_more_than_numbers(table):
            table, warnings = _mixed(X, y, names, X_test, y_test, {}, target_kind)
    weighting, given = only_one(weights=weights, sigma=sigma, trials=trials)
    if given is not None:
        if weighting != "weights" and (table.classes or table.n_test):
            raise invalid_data(f"{weighting} goes with neither two classes nor X_test.")
        own = checked_weights(given, len(table.y) - table.n_test, weighting)
        if weighting == "trials":
            table = replace(table, y=shares(table.y, own, lambda bad: f"y row {bad.argmax()}"))
        own = np.concatenate([own, np.full(table.n_test, own.mean())])
        table = replace(table, weights=own, weighting=weighting)
    if groups is not None:
        table = replace(table, groups=group_numbers(groups, len(table.y) - table.n_test))
    return table, warnings


def checked_weights(weights: Any, n_rows: int, kind: Weighting = "weights") -> Floats:
    name = "sample_weight" if kind == "weights" else kind
    array = given_weights(weights, kind, n_rows, name)
    if (n_weighted := np.count_nonzero(array)) < min(LEAST_ROWS, n_rows):
        raise InvalidInputError(
            "too_few_rows",
            f"{name} is zero for all but {n_weighted} rows. A run needs {LEAST_ROWS}.",
        )
    return array


def _are_more_than_numbers(table: Table) -> bool:
    """Whether a file with these columns would have an index, a date or a code for gaps."""
    from roids.data.files.roles.features import is_more_than_numbers

    return any(map(is_more_than_numbers, table.feature_names, table.X.T))


def _mixed(
    X: Any,
    y: Any,
    given_names: Sequence[str] | None,
    X_test: Any,
    y_test: Any,
    kinds: Mapping[str, str],
    target_kind: str | None,
) -> tuple[Table, list[FileWarning]]:
    from roids.data.files.layout import memory
    from roids.data.files.roles import targets, training

    columns = [*memory.columns_of(X, "X"), memory.cells_of(y, "y")]
    names, n_rows = checked_names(given_names, len(columns) - 1), len(columns[0].text)
    check_lengths(n_rows, len(columns[-1].text), "X", "y")
    check_enough(n_rows, X_test, y_test)
    if X_test is not None:
        tests = [*memory.columns_of(X_test, "X_test"), memory.cells_of(y_test, "y_test")]
        if len(tests) != len(columns):
            raise invalid_data(f"X_test has {len(tests) - 1} values a row, but X has {len(names)}.")
        check_lengths(len(tests[0].text), len(tests[-1].text), "X_test", "y_test")
        columns = list(map(memory.stacked, columns, tests))
    frame = memory.frame_of([*names, "y"], columns)
    last = frame.columns[-1]
    gaps = np.isnan(last.values) & ~last.is_text
    if not gaps.all():
        # A regressor's 0 and 1 are numbers.
        kind = target_kind or (None if last.is_mostly_text(frame.is_data) else "number")
        target = targets.read_target(frame, last, kind)
        gaps = np.isnan(target.values)
    if gaps.any():
        raise invalid_data(f"y is missing in {frame.listed(gaps)}. Fill it in, or drop the row.")
    by_position = {find_column(name, names, by_position=False): k for name, k in kinds.items()}
    features, warnings = training.read_features(frame, range(len(names)), by_position)
    table = Table(
        frame.matrix([each.values for each in features.values()], frame.is_data),
        np.array(target.values),
        names,
        len(target.values) - n_rows,
        columns=tuple(each.column for each in features.values()),
        classes=target.classes,
    )
    warnings = [warning for warning in warnings if warning.code != "counting_column"]
    return table, warnings + training.gap_warnings(table.columns)
