"""Which column a name or a position stands for."""

import unicodedata
from collections.abc import Sequence

from roids.data.files.cells.spelling import PADDING
from roids.data.files.messages import listed_names, quoted
from roids.errors import InvalidInputError


def find_column(wanted: str, names: Sequence[str], *, by_position: bool) -> int:
    """The name as typed, else in any letter case, else, if allowed, a position from 1."""
    if (found := position_of(wanted, names)) is not None:
        return found
    wanted = wanted.strip(PADDING)
    positions = [str(position) for position in range(1, len(names) + 1)]
    if by_position and wanted in positions:
        return positions.index(wanted)
    way_out = (
        f"Give one of these names, or a position from 1 to {len(names)}."
        if by_position
        else "Add that column, or mend its name in the header."
    )
    raise InvalidInputError(
        "unknown_column",
        f"The table has no column {quoted(wanted)}. It has {listed_names(names)}. {way_out}",
    )


def position_of(wanted: str, names: Sequence[str]) -> int | None:
    found = [index for index, name in enumerate(names) if name == wanted] or [
        index for index, name in enumerate(names) if _folded(name) == _folded(wanted)
    ]
    if len(found) > 1:
        raise duplicate_column(wanted, found[0], found[1])
    return found[0] if found else None


def _folded(name: str) -> str:
    """A header may be a comment in one file and not in another."""
    return unicodedata.normalize("NFC", name).strip(PADDING).casefold().removeprefix("#").lstrip()


def duplicate_column(name: str, first: int, second: int) -> InvalidInputError:
    return InvalidInputError(
        "duplicate_column",
        f"Columns {first + 1} and {second + 1} both go by the name {quoted(name)}. "
        "Rename or remove one of them.",
    )
