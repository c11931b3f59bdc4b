"""How large a file may be."""

from dataclasses import dataclass

from roids.errors import InvalidInputError

# A column costs far more than a cell, so the limit on cells alone would not bound the time.
MOST_COLUMNS = 10_000


class FileTooLargeError(InvalidInputError):
    """A file, or what it unpacks to, is past a limit."""


@dataclass(frozen=True)
class FileLimits:
    """`most_bytes` bounds both the file and what it unpacks to."""

    most_bytes: int = 256 * 2**20
    most_cells: int = 20_000_000

    def check_bytes(self, count: int, verb: str = "has") -> None:
        if count > self.most_bytes:
            raise _too_large(f"{verb} {count:,} bytes", self.most_bytes)

    def check_cells(self, count: int, n_columns: int = 0) -> None:
        if n_columns > MOST_COLUMNS:
            raise _too_large(f"has {n_columns:,} columns", MOST_COLUMNS)
        if count > self.most_cells:
            raise _too_large(f"spans at least {count:,} cells", self.most_cells)


DEFAULT_LIMITS = FileLimits()


def _too_large(size: str, limit: int) -> FileTooLargeError:
    return FileTooLargeError(
        "file_too_large",
        f"The file {size}, and the limit is {limit:,}. Save it with fewer rows or columns.",
    )
