"""A column as the target, or as the rows' weights."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from roids.data.columns import Column
from roids.data.files.cells.labels import distinct_labels, in_order, is_answer, spellings_of
from roids.data.files.cells.numbers import ParsedColumn
from roids.data.files.layout.frame import Frame
from roids.data.files.messages import FileWarning, listed_names, quoted
from roids.data.files.roles.features import read_numbers
from roids.data.table import LARGEST_TARGET
from roids.data.weights import WANTED, Weighting, as_weights
from roids.errors import InvalidInputError


@dataclass(frozen=True)
class Target:
    """`classes` has the labels that 0 and 1 stand for, if it is a yes/no target."""

    values: NDArray[np.float64]
    classes: tuple[str, str] | None
    warnings: list[FileWarning]


def default_target(frame: Frame, taken: set[int]) -> tuple[int, list[FileWarning]]:
    """The last column that holds numbers, or yes and no."""
    free = sorted(set(range(len(frame.columns))) - taken - frame.unnamed, reverse=True)
    last = free[0] if free else len(frame.columns) - 1
    index = next((index for index in free if _could_be_target(frame, frame.columns[index])), last)
    if index == last:
        return index, []
    detail = (
        f"The target is {quoted(frame.columns[index].name)}, the last column of numbers, and not "
        f"{quoted(frame.columns[last].name)}. To choose another, name it as the target."
    )
    return index, [FileWarning("target_assumed", detail)]


def read_target(frame: Frame, parsed: ParsedColumn, kind: str | None) -> Target:
    """A column of 0 and 1 is yes/no too, unless its `kind` is number."""
    name = quoted(parsed.name)
    if kind not in (None, "number", "category"):
        raise _invalid(f"The target, column {name}, can't be a date. Name another as the target.")
    if kind == "category" or (kind is None and parsed.is_mostly_text(frame.is_data)):
        return _two_classes(frame, parsed)
    frame.check_numbers(parsed, "Mend or empty the cell, or name another column as the target.")
    read = read_numbers(frame, parsed, is_declared=kind is not None)
    values = read.values[frame.is_data & ~np.isnan(read.values)]
    if not len(values):
        raise _invalid(f"The target, column {name}, has no values. Name another as the target.")
    if (huge := np.abs(parsed.values) > LARGEST_TARGET).any():
        raise _invalid(
            f"{frame.place(parsed, huge)} is beyond ±{LARGEST_TARGET:g}, where squared errors "
            "overflow. Use a larger unit, or take logarithms."
        )
    if kind is None and values.any() and not values.all() and np.isin(values, (0, 1)).all():
        classes = ("false", "true") if parsed.is_boolean else ("0", "1")
        return Target(read.values, classes, read.warnings)
    return Target(read.values, None, read.warnings)


def read_weights(frame: Frame, parsed: ParsedColumn, kind: Weighting) -> NDArray[np.float64]:
    frame.check_numbers(parsed, f"Give each row {WANTED[kind]}.")
    values = np.where(frame.is_data, parsed.values, np.nan)
    return as_weights(values, kind, partial(frame.place, parsed))


def _could_be_target(frame: Frame, parsed: ParsedColumn) -> bool:
    if not parsed.is_mostly_text(frame.is_data):
        return bool((~np.isnan(parsed.values)).any())
    labels = distinct_labels(spellings_of(parsed.cells, frame.is_data), keep_case=False)
    return len(labels) == 2 and (parsed.cells.are_labels or is_answer(in_order(list(labels))))


def _two_classes(frame: Frame, parsed: ParsedColumn) -> Target:
    spellings = spellings_of(parsed.cells, frame.is_data)
    counts = distinct_labels(spellings, keep_case=False)
    if len(counts) != 2:
        labels = listed_names([label for label, _ in counts.most_common()])
        raise InvalidInputError(
            "not_a_number",
            f"The target, column {quoted(parsed.name)}, has {len(counts):,} "
            f"{'class' if len(counts) == 1 else 'classes'}: {labels}. A target holds numbers, or "
            "two classes such as yes and no. Fit one class against the rest, or name another "
            "column as the target.",
        )
    no, yes = in_order(list(counts))
    return Target(spellings.codes(Column(parsed.name, "category", (no, yes))), (no, yes), [])


def _invalid(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_target", detail)
