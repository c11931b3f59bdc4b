"""What the commands print, and the status that they end with."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Protocol

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class CommandError(Exception):
    """Ends the command with its message, and no traceback."""

    def __init__(self, message: str, status: int = BAD_INPUT) -> None:
        super().__init__(message)
        self.status = status


class _Warning(Protocol):
    @property
    def detail(self) -> str: ...


def printable(text: str) -> str:
    """A user's text can't move the cursor, or start a line of its own."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def tell(message: str) -> None:
    """On standard error, which keeps standard output clean for the result."""
    with suppress(BrokenPipeError):  # A reader that has left, such as `head`, stops no work.
        print(printable(message), file=sys.stderr)


def warn(warnings: Iterable[_Warning]) -> None:
    for warning in warnings:
        tell(f"Warning: {warning.detail}")


def columns(rows: Sequence[Sequence[object]], texts: int = 1) -> str:
    """The first `texts` columns are set to the left, and the others to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            f"{cell:{'<' if place < texts else '>'}{widths[place]}}"
            for place, cell in enumerate(row)
        ).rstrip()
        for row in cells
    )
