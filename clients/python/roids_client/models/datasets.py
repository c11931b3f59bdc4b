"""The bodies of the routes under `/datasets`."""

from datetime import datetime
from typing import Any

from roids_client.models.base import Notice, Page, Reply, example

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


class DatasetPage(Page[DatasetInfo]):
    """Data sets, newest first."""

    model_config = example({"items": [_EXAMPLE], "next_cursor": None})
