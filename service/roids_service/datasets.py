"""What can be done with uploaded data sets."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from pydantic import Field

from roids_client.models.base import Name, Notice, Request
from roids_client.models.datasets import DatasetInfo, DatasetPage
from roids_service import limits
from roids_service.errors import LimitError
from roids_service.store.datasets import DatasetStore, Job
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.listing import new_id

if TYPE_CHECKING:
    from roids.data.files import ColumnPreview, FileLimits


class UploadFields(Request):
    """All that comes with a file's content."""

    name: str
    target: Name | None = None
    drop: list[Name] = Field(default_factory=list)


class Datasets:
    def __init__(self, store: DatasetStore) -> None:
        self._store = store

    def create(self, content: bytes, fields: UploadFields, key: str | None = None) -> DatasetInfo:
        from roids.data.files import read_table

        with _file_limits() as most:
            file = read_table(content, target=fields.target, drop=fields.drop, limits=most)
        info = DatasetInfo(
            id=new_id(),
            name=fields.name,
            n_rows=len(file.table.y),
            features=list(file.table.feature_names),
            target=file.target,
            target_mean=float(file.table.y.mean()),
            warnings=[Notice(**asdict(warning)) for warning in file.warnings],
            created_at=datetime.now(UTC),
        )
        body = fields.model_copy(update={"name": hashlib.sha256(content).hexdigest() + fields.name})
        table = replace(file.table, file_rows=file.file_rows)
        return self._store.create(info, table.to_bytes(), IdempotencyKey.of(key, "datasets", body))

    def preview(self, content: bytes) -> "list[ColumnPreview]":
        from roids.data.files import preview_columns

        with _file_limits() as most:
            return preview_columns(content, most)

    def get(self, id: str) -> DatasetInfo:
        return self._store.get(id)

    def page(self, limit: int, cursor: str | None = None) -> DatasetPage:
        return self._store.page(limit, cursor)

    def unfinished_jobs(self, id: str) -> list[Job]:
        return self._store.unfinished_jobs(id)

    def delete(self, id: str) -> None:
        self._store.delete(id)


@contextmanager
def _file_limits() -> "Iterator[FileLimits]":
    from roids.data.files import FileLimits, FileTooLargeError

    try:
        yield FileLimits(limits.BODY_BYTES.most, limits.MATRIX_CELLS.most)
    except FileTooLargeError as error:
        raise LimitError(error.code, error.detail) from None
