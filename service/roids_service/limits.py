"""Limits. They lie well above real use, and keep one caller from exhausting the server."""

import os
from dataclasses import dataclass

from roids.errors import RoidsError
from roids_service.errors import LimitError, QueueFullError, StartupError


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    code: str
    way_out: str
    error: type[RoidsError] = LimitError

    @property
    def most(self) -> int:
        return int(os.environ.get(self.variable) or self.default)

    def check(self, amount: int, what: str) -> None:
        if amount > self.most:
            raise self.error(
                self.code,
                f"{what} is {amount:,}, past the limit of {self.most:,} ({self.variable} on the "
                f"server). {self.way_out}",
            )


BODY_BYTES = Limit(
    "ROIDS_MAX_BODY_BYTES",
    256 * 2**20,
    "body_too_large",
    "Send less, or send errors as a .npy body.",
)
JSON_DEPTH = Limit(
    "ROIDS_MAX_JSON_DEPTH", 32, "json_too_deep", "Check the body's brackets against /docs."
)
JSON_VALUES = Limit(
    "ROIDS_MAX_JSON_VALUES",
    10_000_000,
    "matrix_too_large",
    "Send errors as a .npy body, or upload a table as a data set.",
)
MATRIX_CELLS = Limit(
    "ROIDS_MAX_MATRIX_CELLS", 30_000_000, "matrix_too_large", "Send fewer rows or columns."
)
CASES = Limit("ROIDS_MAX_CASES", 10_000_000, "too_many_cases", "Sample from part of the cases.")
SAMPLING_WORK = Limit(
    "ROIDS_MAX_SAMPLING_WORK",
    10**12,
    "too_much_work",
    "Use the errors of fewer individuals (parent_rate), or lower count or the subset's size.",
)
REPLY_SUBSETS = Limit(
    "ROIDS_MAX_REPLY_SUBSETS", 10_000, "reply_too_large", "Lower count, and make several calls."
)
REPLY_INDICES = Limit(
    "ROIDS_MAX_REPLY_INDICES", 10_000_000, "reply_too_large", "Lower count, and make several calls."
)
POPULATION = Limit(
    "ROIDS_MAX_POPULATION", 100_000, "population_too_large", "Use a smaller population."
)
TREE_SIZE = Limit("ROIDS_MAX_TREE_SIZE", 100_000, "tree_too_large", "Set a lower gp.max_size.")
STUDY_RUNS = Limit(
    "ROIDS_MAX_STUDY_RUNS", 50_000, "study_too_large", "Split it into several studies."
)
QUEUED_RUNS = Limit(
    "ROIDS_MAX_QUEUED_RUNS",
    100_000,
    "queue_full",
    "Try again once some have ended, or cancel some.",
    QueueFullError,
)
HEAVY_CALLS = Limit(
    "ROIDS_MAX_HEAVY_CALLS",
    32,
    "server_busy",
    "Try again once some have been answered.",
    QueueFullError,
)

ALL = tuple(value for value in list(globals().values()) if isinstance(value, Limit))


def check_environment() -> None:
    """Raises StartupError, so that a mistyped limit is found before the first request."""
    for limit in ALL:
        try:
            is_valid = limit.most > 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise StartupError(
                f"{limit.variable} is not a whole number above 0. Write it in digits, or unset "
                f"it for the default of {limit.default}."
            )
