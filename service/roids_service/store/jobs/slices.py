"""A slice of a run, as the queue hands it out and takes it back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    """One slice of a run. `settings` is JSON, and `checkpoint` is None for the first slice."""

    run_id: str
    settings: str
    test_fraction: float | None
    checkpoint: bytes | None


@dataclass(frozen=True)
class SliceResult:
    """A computed slice, ready to store. `history`, `result` and `model` are JSON."""

    checkpoint: bytes
    generation: int
    finished: bool
    history: str
    last_recorded: int | None
    result: str | None
    model: str | None


@dataclass(frozen=True)
class Failure:
    """The run can't go on, and would fail in the same way if it were tried again."""

    code: str
    detail: str
