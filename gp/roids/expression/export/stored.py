"""A model as JSON: the one export that can be read back, by this release and every later one."""

import itertools
import json
import math
from dataclasses import asdict
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from roids.data.encoding import Encoding, plain_encoding
from roids.errors import InvalidInputError
from roids.expression.form import Form
from roids.expression.operators import ARITY, CONSTANT, NAMES, VARIABLE
from roids.expression.prediction import FittedTree
from roids.expression.trees import Tree, tree_of
from roids.expression.uncertainty import Uncertainty

_FORMAT = 3  # Each format has only added fields, whose defaults mean what the one before did.


class _Version(BaseModel):
    format: int


class _Stored(BaseModel):
    features: Annotated[list[str], Field(min_length=1)]
    nodes: list[tuple[str, FiniteFloat]]
    encoding: Encoding | None = None
    form: Form | None = None
    uncertainty: Uncertainty | None = None


def to_json(model: FittedTree) -> str:
    ops, values = model.tree
    nodes = [[NAMES[op], value] for op, value in zip(ops, values.tolist(), strict=True)]
    encoding = model.encoding
    stored = {"format": _FORMAT, "features": model.feature_names, "nodes": nodes}
    if encoding != plain_encoding(model.feature_names):
        stored["encoding"] = asdict(encoding)
    if model.form:
        stored["form"] = asdict(model.form)
    if model.uncertainty:
        stored["uncertainty"] = asdict(model.uncertainty)
    return json.dumps(stored)


def from_json(
    text: str | bytes,
) -> tuple[Tree, tuple[str, ...], Encoding, Form | None, Uncertainty | None]:
    """A model's fields, in order. Raises InvalidInputError."""
    try:
        if _Version.model_validate_json(text).format > _FORMAT:
            raise InvalidInputError(
                "newer_format", "A newer release of ROIDS saved this model. Upgrade to open it."
            )
        stored = _Stored.model_validate_json(text)
    except ValidationError:
        raise _not_a_model() from None
    names = tuple(stored.features)
    encoding = stored.encoding or plain_encoding(names)
    if not (_is_a_tree(stored, len(encoding.inputs)) and _fits(encoding, names)):
        raise _not_a_model()
    if stored.uncertainty and not _is_sound(stored.uncertainty):
        raise _not_a_model()
    nodes = [(NAMES.index(name), value) for name, value in stored.nodes]
    return tree_of(nodes), names, encoding, stored.form, stored.uncertainty


def _fits(encoding: Encoding, names: tuple[str, ...]) -> bool:
    if names != tuple(column.name for column in encoding.columns) or not encoding.inputs:
        return False
    if encoding.is_plain and [each.column for each in encoding.inputs] != list(range(len(names))):
        return False
    for each in encoding.inputs:
        if not 0 <= each.column < len(names):
            return False
        column = encoding.columns[each.column]
        is_whole = {
            "label": 0 <= each.label < len(column.labels),
            "groups": 0 < len(each.constants) == len(column.labels),
        }
        numbers = each.otherwise, each.origin, *each.constants, *(each.span or ())
        if not is_whole.get(each.form, True) or not all(map(math.isfinite, numbers)):
            return False
        if each.form in is_whole and column.kind != "category":
            return False
    return True


def _is_sound(kept: Uncertainty) -> bool:
    return (
        0 <= kept.sigma < math.inf
        and 0 <= kept.degrees < 2**53
        and (kept.knee is None or 0 < kept.knee < math.inf)
        and (not kept.weights or 0 < len(kept.weights.values) == len(kept.weights.log_variances))
        and bool(kept.widening)
        and all(len(row) == len(kept.places) and all(map(math.isfinite, row)) for row in kept.root)
    )


def _is_a_tree(stored: _Stored, n_inputs: int) -> bool:
    for name, value in stored.nodes:
        if name not in NAMES or (name == NAMES[VARIABLE] and not 0 <= value < n_inputs):
            return False
    numbers = {at for at, (name, _) in enumerate(stored.nodes) if name == NAMES[CONSTANT]}
    named = [each.places for each in stored.form.constants] if stored.form else []
    for places in (*named, *(stored.uncertainty.places if stored.uncertainty else ())):
        if not places or not numbers.issuperset(places):
            return False
    steps = (ARITY[NAMES.index(name)] - 1 for name, _ in stored.nodes)
    *open_places, left = itertools.accumulate(steps, initial=1)
    return left == 0 and all(open_places)


def _not_a_model() -> InvalidInputError:
    return InvalidInputError(
        "invalid_model", 'This is not a whole ROIDS model. Export it again, with format "json".'
    )
