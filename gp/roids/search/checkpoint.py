"""A run's whole state between two generations, and its stored form: an .npz file, no pickle."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from roids.errors import InvalidInputError
from roids.expression.form import Form
from roids.expression.trees import Forest, Tree, forest_of

_FORMAT = 2  # Format 1 lacks the proposed forms, which are then fitted again.
_SEARCH, _SAMPLER, _FOLDS = "search_", "sampler_", "folds_"
_FORESTS, _LISTS_OF_FORMS = ("parents", "best", "front"), ("forms", "proposed")
# A checkpoint stores a search's arrays of these names without the prefix, and empty if it has none.
_UNPREFIXED: Mapping[str, NDArray[Any]] = {
    "population_ops": np.empty(0, np.uint8),
    "population_values": np.empty(0),
    "population_sizes": np.empty(0, np.int64),
    "random_state": np.empty(0, np.uint64),
}


@dataclass
class SearchProgress:
    generation: int = 0  # How many are complete.
    evaluations: int = 0
    node_evaluations: int = 0
    seconds: float = 0.0
    best_loss: float | None = None  # The engine's validation MSE of the best tree.
    front_losses: list[float] = field(default_factory=list)
    n_excluded: int = 0  # Since the latest refresh.
    is_settled: bool = False  # The search has found its law, and wants no more generations.
    # On a small table, about how many generations it took to find the model. Folds get as many.
    generations_needed: int | None = None


class CaseCounts(NamedTuple):
    """For each case: its row in the table, and in how many generations it was in or out."""

    generations: int
    rows: NDArray[np.int64]
    included: NDArray[np.int32]
    excluded: NDArray[np.int32]


class FittedForm(NamedTuple):
    """A standard form or the user's own. `price` is that of its shape, in nats."""

    tree: Tree
    form: Form
    price: float


_FORMS = TypeAdapter(list[tuple[Form, float]])


@dataclass
class Checkpoint:
    rows: NDArray[np.int64]
    included: NDArray[np.int32]
    excluded: NDArray[np.int32]
    progress: SearchProgress = field(default_factory=SearchProgress)
    # Those of the latest refresh. They are far smaller than their errors, and give them again.
    parents: Forest = field(default_factory=lambda: forest_of([]))
    best: Forest = field(default_factory=lambda: forest_of([]))
    # By size: each is better on the validation rows than all smaller ones.
    front: Forest = field(default_factory=lambda: forest_of([]))
    # Whatever else the search needs to go on, under names of its own choice.
    search: dict[str, NDArray[Any]] = field(default_factory=dict)
    sampler: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # What `adaptive` knows.
    # The cross-validation that follows the search.
    folds: dict[str, NDArray[Any]] = field(default_factory=dict)
    forms: list[FittedForm] | None = None  # Those among the model and the front.
    proposed: list[FittedForm] | None = None  # All that were fitted, from the best.

    def form_of(self, tree: Tree) -> Form | None:
        for (ops, values), form, _ in self.forms or ():
            if np.array_equal(ops, tree.ops) and np.array_equal(values, tree.values):
                return form
        return None

    @classmethod
    def initial(cls, rows: NDArray[np.int64]) -> Self:
        return cls(rows, np.zeros(len(rows), np.int32), np.zeros(len(rows), np.int32))

    def to_bytes(self) -> bytes:
        lists = {name: own for name in _LISTS_OF_FORMS if (own := getattr(self, name)) is not None}
        forms = {name: [(asdict(e.form), e.price) for e in own] for name, own in lists.items()}
        header = json.dumps({"format": _FORMAT, "progress": asdict(self.progress), **forms})
        arrays: dict[str, Any] = {
            "header": np.frombuffer(header.encode(), np.uint8),
            "row_steps": np.diff(self.rows, prepend=0),  # Steps compress; positions don't.
            "included": self.included,
            "excluded": self.excluded,
            **_UNPREFIXED,
        }
        arrays |= {_stored_name(name): array for name, array in self.search.items()}
        arrays |= {_SAMPLER + name: array for name, array in self.sampler.items()}
        arrays |= {_FOLDS + name: array for name, array in self.folds.items()}
        for name in _FORESTS:
            arrays |= forest_arrays(getattr(self, name), name)
        for name, own in lists.items():
            arrays |= forest_arrays(forest_of([each.tree for each in own]), name)
        return _packed(arrays)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] > _FORMAT:
                raise InvalidInputError(
                    "newer_format", "A newer release of ROIDS saved this run. Upgrade to open it."
                )
            lists: dict[str, Any] = {name: header.get(name) for name in _LISTS_OF_FORMS}
            for name in filter(lists.get, _LISTS_OF_FORMS):
                pairs = zip(
                    forest_in(arrays, name).trees(),
                    _FORMS.validate_python(lists[name]),
                    strict=True,
                )
                lists[name] = [FittedForm(tree, *each) for tree, each in pairs]
            lists |= {name: forest_in(arrays, name) for name in _FORESTS}
            return cls(
                **lists,
                rows=np.cumsum(arrays["row_steps"]),
                included=arrays["included"],
                excluded=arrays["excluded"],
                progress=SearchProgress(**header["progress"]),
                search={
                    name.removeprefix(_SEARCH): arrays[name]
                    for name in arrays
                    if name.startswith(_SEARCH) or (name in _UNPREFIXED and len(arrays[name]))
                },
                sampler={
                    name.removeprefix(_SAMPLER): arrays[name]
                    for name in arrays
                    if name.startswith(_SAMPLER)
                },
                folds={n.removeprefix(_FOLDS): arrays[n] for n in arrays if n.startswith(_FOLDS)},
            )


def case_counts(checkpoint: bytes) -> CaseCounts:
    state = Checkpoint.from_bytes(checkpoint)
    return CaseCounts(state.progress.generation, state.rows, state.included, state.excluded)


def forest_arrays(forest: Forest, name: str) -> dict[str, NDArray[Any]]:
    return {f"{name}_{part}": array for part, array in forest._asdict().items()}


def forest_in(arrays: Mapping[str, NDArray[Any]], name: str) -> Forest:
    return Forest(*(arrays[f"{name}_{part}"] for part in Forest._fields))


def _stored_name(name: str) -> str:
    return name if name in _UNPREFIXED else _SEARCH + name


def _packed(arrays: dict[str, Any]) -> bytes:
    """As `np.savez_compressed`, but at the fastest level, since every slice pays for it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()
