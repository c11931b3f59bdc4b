"""The bodies of the routes under `/datasets`."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from roids_wire.base import Notice, Page, Reply, example

ColumnKind = Literal["number", "category", "date", "date_dmy", "date_mdy", "date_ymd"]

_SHEET = "The sheet that was read, if the workbook has several."
_EXAMPLE: dict[str, Any] = {
    "id": "5c1e0b7a92d44f0e8a3b6d1f7e2c9a40",
    "name": "mixtures.csv",
    "n_rows": 240,
    "features": ["cement", "water", "age"],
    "target": "strength",
    "target_mean": 35.2,
    "warnings": [],
    "created_at": "2026-01-15T09:30:00Z",
}


class ColumnInfo(Reply):
    """How a feature was read."""

    name: str
    kind: str = Field(description="`number`, `boolean`, `category` or `date`.")
    labels: list[str]
    has_gaps: bool
    unit: str | None = Field(description="What its cells had beside the number, such as `km/h`.")


class ColumnPreview(Reply):
    """A column of a file. `selector` names it in the fields of an upload."""

    name: str
    selector: str
    kind: str = Field(description="`number`, `boolean`, `category`, `date` or `unused`.")
    left_out: str | None = Field(description="Why it would be no feature.")
    problem: str | None = Field(description="Why it would be refused as one.")
    examples: list[str]
    is_default_target: bool


class DatasetPreview(Reply):
    """A file's columns, and a workbook's sheets."""

    model_config = example({"columns": [], "sheets": ["Mixtures"]})

    columns: list[ColumnPreview]
    sheets: list[str]
    sheet: str | None = Field(default=None, description=_SHEET)


class DatasetInfo(Reply):
    """An uploaded table. `name` is its file's, and `warnings` say what reading it left out."""

    model_config = example(_EXAMPLE)

    id: str
    name: str
    n_rows: int
    features: list[str]
    target: str
    target_mean: float
    warnings: list[Notice]
    created_at: datetime
    columns: list[ColumnInfo] = Field(default_factory=list)
    classes: list[str] | None = Field(default=None, description="The target's no and yes.")
    weights: str | None = Field(default=None, description="The column of the rows' weights.")
    sigma: str | None = Field(default=None, description="The column of the targets' known σ.")
    trials: str | None = Field(default=None, description="The column of the trials.")
    group: str | None = Field(default=None, description="The column of the rows' groups.")
    sheet: str | None = Field(default=None, description=_SHEET)


class DatasetPage(Page[DatasetInfo]):
    """Data sets, newest first."""

    model_config = example({"items": [_EXAMPLE], "next_cursor": None})
