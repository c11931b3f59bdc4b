"""A frame as a table to learn from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from roids.data.columns import KINDS, Column
from roids.data.files.cells.labels import group_codes
from roids.data.files.layout.frame import Frame
from roids.data.files.layout.totals import without_totals
from roids.data.files.messages import FileWarning, listed_names, quoted
from roids.data.files.naming import duplicate_column, find_column
from roids.data.files.roles.codes import with_codes_as_categories
from roids.data.files.roles.features import Feature, read_feature
from roids.data.files.roles.targets import default_target, read_target, read_weights
from roids.data.table import LEAST_ROWS, Table
from roids.data.weights import Weighting, shares
from roids.errors import InvalidInputError, shortened

_ERROR_BARS = re.compile(
    r"(?i)(.*[ _.]|y)?(σ|sigma|sd|se|sem|std|stdev|err|error|uncertainty)([ _.].*)?"
)


@dataclass(frozen=True)
class Roles:
    """What the caller said of the columns, each by a name in any case or a position from 1."""

    target: str | None
    drop: Sequence[str]
    weights: str | None
    weighting: Weighting
    group: str | None
    kinds: Mapping[str, str]


def table_of(frame: Frame, roles: Roles) -> tuple[Table, list[FileWarning]]:
    frame = without_totals(frame)
    names, kinds = frame.names, kinds_by_position(frame.names, roles.kinds)
    taken = {find_column(name, names, by_position=True) for name in roles.drop}
    group = None if roles.group is None else find_column(roles.group, names, by_position=True)
    if group is not None:
        taken.add(group)
    needed: dict[int, NDArray[np.float64]] = {}
    weights = weights_name = None
    if roles.weights is not None:
        weighted = find_column(roles.weights, names, by_position=True)
        weights = needed[weighted] = read_weights(frame, frame.columns[weighted], roles.weighting)
        weights_name = names[weighted]
    index, target_warnings = _target_index(frame, roles.target, taken | set(needed))
    is_number = roles.weighting != "weights"
    target = read_target(frame, frame.columns[index], "number" if is_number else kinds.get(index))
    if weights is not None and roles.weighting == "trials":
        successes = np.where(frame.is_data, target.values, np.nan)
        target = replace(
            target, values=shares(successes, weights, partial(frame.place, frame.columns[index]))
        )
    if not is_number and _ERROR_BARS.fullmatch(weights_name or ""):
        detail = (
            f"The weights, {quoted(weights_name or '')}, are named like error bars. As weights, "
            "they make the worst rows count most. If they are error bars, give the column as sigma."
        )
        target_warnings.append(FileWarning("weights_like_sigma", detail))
    needed[index] = target.values

    # Rows without a target must not lend their labels to a category.
    usable = replace(frame, is_data=frame.is_data & ~_gaps(frame, needed)[0])
    others = [other for other in range(len(names)) if other not in taken | set(needed)]
    features, warnings = read_features(usable if usable.is_data.any() else frame, others, kinds)
    features = {index: each for index, each in features.items() if each.column.kind != "unused"}
    _check_names(names, sorted([*features, index]))
    kept, row_warnings = _rows(frame, needed, weights)
    table = Table(
        frame.matrix([each.values for each in features.values()], kept),
        target.values[kept],
        tuple(names[index] for index in features),
        file_rows=frame.file_rows(kept),
        columns=tuple(replace(f.column, cell=frame.cell(i)) for i, f in features.items()),
        weights=None if weights is None else weights[kept],
        target=names[index],
        classes=target.classes,
        groups=None if group is None else group_codes(frame.columns[group].cells, kept),
        group=None if group is None else names[group],
        weighting=roles.weighting,
        weights_name=weights_name,
        left_out=tuple(name for at, name in enumerate(names) if at not in {*features, index}),
    )
    table, code_warnings = with_codes_as_categories(table, {names[at] for at in kinds})
    row_warnings += code_warnings + gap_warnings(table.columns)
    return table, [*frame.warnings, *target_warnings, *warnings, *target.warnings, *row_warnings]


def read_features(
    frame: Frame, indices: Sequence[int], kinds: Mapping[int, str]
) -> tuple[dict[int, Feature], list[FileWarning]]:
    """At least one of them is used."""
    features = {index: read_feature(frame, index, kinds.get(index)) for index in indices}
    warnings = [warning for each in features.values() for warning in each.warnings]
    if all(each.column.kind == "unused" for each in features.values()):
        cause = warnings[0].detail if warnings else "Give it at least two columns."
        raise InvalidInputError(
            "no_features", f"The table has no column to use beside the target. {cause}"
        )
    return features, warnings


def kinds_by_position(names: list[str], kinds: Mapping[str, str]) -> dict[int, str]:
    for kind in kinds.values():
        if kind not in KINDS:
            raise InvalidInputError(
                "invalid_request",
                f'There is no kind "{shortened(kind)}". Choose one of {", ".join(KINDS)}.',
            )
    return {find_column(name, names, by_position=True): kind for name, kind in kinds.items()}


def gap_warnings(columns: Sequence[Column]) -> list[FileWarning]:
    if not (names := [column.name for column in columns if column.has_gaps]):
        return []
    detail = (
        f"Rows with no value for {listed_names(names)} were kept. A missing number or date counts "
        "as its column's median, and a missing label as the average."
    )
    return [FileWarning("gaps_filled", detail)]


def _target_index(
    frame: Frame, wanted: str | None, taken: set[int]
) -> tuple[int, list[FileWarning]]:
    if wanted is None:
        index, warnings = default_target(frame, taken)
    else:
        index, warnings = find_column(wanted, frame.names, by_position=True), []
    if index in taken:
        raise InvalidInputError(
            "invalid_target",
            f"Column {quoted(frame.names[index])} is the target, and also dropped, the weights or "
            "the groups. Choose one of the two.",
        )
    return index, warnings


def _check_names(names: list[str], used: list[int]) -> None:
    seen: dict[str, int] = {}
    for index in used:
        if (first := seen.setdefault(names[index], index)) != index:
            raise duplicate_column(names[index], first, index)


def _gaps(
    frame: Frame, columns: Mapping[int, NDArray[np.float64]]
) -> tuple[NDArray[np.bool_], str]:
    """The rows of data that lack a value in `columns`, and a phrase that says where."""
    rows, names = np.zeros_like(frame.is_data), []
    for index, values in columns.items():
        if (missing := np.isnan(values) & frame.is_data).any():
            rows |= missing
            names.append(frame.columns[index].name)
    return rows, f"{frame.listed(rows)}, with no value for {listed_names(names)}"


def _rows(
    frame: Frame, needed: Mapping[int, NDArray[np.float64]], weights: NDArray[np.float64] | None
) -> tuple[NDArray[np.bool_], list[FileWarning]]:
    gaps, where = _gaps(frame, needed)
    kept, warnings = frame.is_data & ~gaps, []
    if gaps.any():
        detail = f"Left out {where}. To keep a row, fill in its cell."
        warnings.append(FileWarning("missing_values", detail))
    if weights is not None and (weightless := kept & (weights == 0)).any():
        kept &= ~weightless
        detail = f"Left out {frame.listed(weightless)}, with a weight of 0."
        warnings.append(FileWarning("zero_weights", detail))
    if (n_rows := np.count_nonzero(kept)) < LEAST_ROWS:
        way_out = warnings[0].detail if warnings else "Add more."
        raise InvalidInputError(
            "too_few_rows",
            f"A run needs at least {LEAST_ROWS} complete rows; the file has {n_rows}. {way_out}",
        )
    return kept, warnings
