"""A model as JSON: the one export that can be read back, by this release and every later one."""

import itertools
import json
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from roids.errors import InvalidInputError
from roids.expression.operators import ARITY, NAMES, VARIABLE
from roids.expression.trees import NamedTree, Tree, tree_of

_FORMAT = 1


class _Version(BaseModel):
    format: int


class _Stored(BaseModel):
    features: Annotated[list[str], Field(min_length=1)]
    nodes: list[tuple[str, FiniteFloat]]


def to_json(model: NamedTree) -> str:
    ops, values = model.tree
    nodes = [[NAMES[op], value] for op, value in zip(ops, values.tolist(), strict=True)]
    return json.dumps({"format": _FORMAT, "features": model.feature_names, "nodes": nodes})


def from_json(text: str | bytes) -> tuple[Tree, tuple[str, ...]]:
    """The tree and the names of its columns. Raises InvalidInputError."""
    try:
        if _Version.model_validate_json(text).format > _FORMAT:
            raise InvalidInputError(
                "newer_format", "A newer release of ROIDS saved this model. Upgrade to open it."
            )
        stored = _Stored.model_validate_json(text)
    except ValidationError:
        raise _not_a_model() from None
    if not _is_a_tree(stored):
        raise _not_a_model()
    nodes = [(NAMES.index(name), value) for name, value in stored.nodes]
    return tree_of(nodes), tuple(stored.features)


def _is_a_tree(stored: _Stored) -> bool:
    for name, value in stored.nodes:
        if name not in NAMES or (name == NAMES[VARIABLE] and not 0 <= value < len(stored.features)):
            return False
    steps = (ARITY[NAMES.index(name)] - 1 for name, _ in stored.nodes)
    *open_places, left = itertools.accumulate(steps, initial=1)
    return left == 0 and all(open_places)


def _not_a_model() -> InvalidInputError:
    return InvalidInputError(
        "invalid_model", 'This is not a whole ROIDS model. Export it again, with format "json".'
    )
