"""A run's whole state between two generations, and its stored form: an .npz file, no pickle."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from roids.errors import InvalidInputError
from roids.expression.trees import Forest, forest_of
from roids.search.paper.population import SavedPopulation

_FORMAT = 1
_SEARCH = "search_"
_FORESTS = ("population", "parents", "best", "front")


@dataclass
class Progress:
    generation: int = 0  # How many are complete.
    evaluations: int = 0
    node_evaluations: int = 0
    seconds: float = 0.0
    best_loss: float | None = None  # The engine's validation MSE of the best tree.
    front_losses: list[float] = field(default_factory=list)
    n_excluded: int = 0  # Since the latest refresh.


class CaseCounts(NamedTuple):
    """For each case: its row in the table, and in how many generations it was in or out."""

    generations: int
    rows: NDArray[np.int64]
    included: NDArray[np.int32]
    excluded: NDArray[np.int32]


@dataclass
class Checkpoint:
    rows: NDArray[np.int64]
    included: NDArray[np.int32]
    excluded: NDArray[np.int32]
    progress: Progress = field(default_factory=Progress)
    # Not yet scored. Empty before the first generation and after the last.
    population: Forest = field(default_factory=lambda: forest_of([]))
    random_state: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    # Those of the latest refresh. They are far smaller than their errors, and give them again.
    parents: Forest = field(default_factory=lambda: forest_of([]))
    best: Forest = field(default_factory=lambda: forest_of([]))
    # By size: each is better on the validation rows than all smaller ones.
    front: Forest = field(default_factory=lambda: forest_of([]))
    # What the robust search keeps in place of `population`.
    search: dict[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def initial(cls, rows: NDArray[np.int64]) -> Self:
        return cls(rows, np.zeros(len(rows), np.int32), np.zeros(len(rows), np.int32))

    def saved(self, forest: Forest) -> SavedPopulation | None:
        return SavedPopulation(forest, self.random_state) if len(forest.sizes) else None

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": _FORMAT, "progress": asdict(self.progress)})
        arrays: dict[str, Any] = {
            "header": np.frombuffer(header.encode(), np.uint8),
            "row_steps": np.diff(self.rows, prepend=0),  # Steps compress; positions don't.
            "included": self.included,
            "excluded": self.excluded,
            "random_state": self.random_state,
        }
        arrays |= {_SEARCH + name: array for name, array in self.search.items()}
        for name in _FORESTS:
            arrays |= {f"{name}_{part}": a for part, a in getattr(self, name)._asdict().items()}
        return _packed(arrays)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] > _FORMAT:
                raise InvalidInputError(
                    "newer_format", "A newer release of ROIDS saved this run. Upgrade to open it."
                )
            return cls(
                rows=np.cumsum(arrays["row_steps"]),
                included=arrays["included"],
                excluded=arrays["excluded"],
                progress=Progress(**header["progress"]),
                random_state=arrays["random_state"],
                search={
                    name.removeprefix(_SEARCH): arrays[name]
                    for name in arrays
                    if name.startswith(_SEARCH)
                },
                **{
                    name: Forest(*(arrays[f"{name}_{part}"] for part in Forest._fields))
                    for name in _FORESTS
                },
            )


def case_counts(checkpoint: bytes) -> CaseCounts:
    state = Checkpoint.from_bytes(checkpoint)
    return CaseCounts(state.progress.generation, state.rows, state.included, state.excluded)


def _packed(arrays: dict[str, Any]) -> bytes:
    """As `np.savez_compressed`, but at the fastest level, since every slice pays for it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()
