"""A file's columns, for choosing a target among them."""

from dataclasses import dataclass

from roids.data.files.features import reason_to_leave_out
from roids.data.files.limits import FileLimits


@dataclass(frozen=True)
class ColumnPreview:
    """`selector` names the column as a target. `left_out` says why it would be no feature."""

    name: str
    selector: str
    left_out: str | None


def preview_columns(content: bytes, limits: FileLimits) -> list[ColumnPreview]:
    """Raises InvalidInputError."""
    from roids.data.files.frame import read_frame

    frame = read_frame(content, limits)
    names = {column.name for column in frame.columns}
    previews = []
    for index, column in enumerate(frame.columns):
        # A position also tells twins apart, but a column may be named like one.
        selector = column.name if str(index + 1) in names else str(index + 1)
        reason = reason_to_leave_out(frame, index)
        previews.append(ColumnPreview(column.name, selector, reason.detail if reason else None))
    return previews
