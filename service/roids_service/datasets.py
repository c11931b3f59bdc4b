"""What can be done with uploaded data sets."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from pydantic import Field

from roids_service import limits
from roids_service.errors import LimitError
from roids_service.heavy.budget import announce, work_of_reading
from roids_service.store.datasets import DatasetStore
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.listing import new_id
from roids_wire.base import Count, Interval, Name, Notice, Request
from roids_wire.datasets import ColumnInfo, DatasetInfo, DatasetPreview

if TYPE_CHECKING:
    from roids.data.files import FileLimits


class FileFields(Request):
    """All that comes with a file's content. A form may repeat a field that is a list."""

    name: str
    encoding: Name | None = Field(default=None, description="Of text, if it is not UTF-8.")
    sheet: Name | None = Field(default=None, description="A workbook's, by name or position.")


class PredictFields(FileFields):
    size: Count | None = Field(default=None, description="Use the front's model of this size.")
    interval: Interval | None = None
    with_columns: bool | None = Field(default=None, description="Give the file's cells back too.")


class UploadFields(FileFields):
    target: Name | None = Field(default=None, description="The last column, if left out.")
    drop: list[Name] = Field(default_factory=list)
    weights: Name | None = Field(default=None, description="The column of the rows' weights.")
    sigma: Name | None = Field(default=None, description="The column of the targets' known σ.")
    trials: Name | None = Field(
        default=None, description="The column of the trials whose successes the target counts."
    )
    group: Name | None = Field(
        default=None,
        description="The column of subjects, batches or sites, whose rows no split divides.",
    )
    mixed: bool | None = Field(default=None, description="Has no effect.")
    kind: list[Name] | None = Field(
        default=None,
        description="`COLUMN=KIND`, with number, category, date, date_dmy, date_mdy or date_ymd.",
    )

    def reading(self) -> dict[str, Any]:
        """The arguments that reading and previewing share."""
        from roids.data.columns import kinds_of

        fields = self.model_dump(include={"encoding", "sheet"})
        return fields | {"kinds": kinds_of(self.kind or [])}


class Datasets:
    def __init__(self, store: DatasetStore) -> None:
        self.store = store

    def create(self, content: bytes, fields: UploadFields, key: str | None = None) -> DatasetInfo:
        from roids.data.files import read_table

        announce(work_of_reading(content))
        with file_limits() as most:
            file = read_table(
                content,
                target=fields.target,
                drop=fields.drop,
                weights=fields.weights,
                sigma=fields.sigma,
                trials=fields.trials,
                group=fields.group,
                limits=most,
                **fields.reading(),
            )
        weighted: dict[str, Any] = {file.table.weighting: file.table.weights_name}
        info = DatasetInfo(
            id=new_id(),
            name=fields.name,
            n_rows=len(file.table.y),
            features=list(file.table.feature_names),
            target=file.target,
            target_mean=float(file.table.y.mean()),
            warnings=[Notice(**asdict(warning)) for warning in file.warnings],
            created_at=datetime.now(UTC),
            columns=[
                ColumnInfo.model_validate(each, from_attributes=True) for each in file.table.columns
            ],
            classes=list(file.table.classes or ()) or None,
            **weighted,
            group=file.table.group,
            sheet=file.sheet,
        )
        body = fields.model_copy(update={"name": hashlib.sha256(content).hexdigest() + fields.name})
        # With the table, they stay with its runs when the data set is deleted.
        table = replace(file.table, warnings=tuple((w.code, w.detail) for w in file.warnings))
        return self.store.create(info, table.to_bytes(), IdempotencyKey.of(key, "datasets", body))

    def preview(self, content: bytes, fields: UploadFields) -> DatasetPreview:
        from roids.data.files import preview_columns

        announce(work_of_reading(content))
        with file_limits() as most:
            return DatasetPreview(**asdict(preview_columns(content, most, **fields.reading())))


@contextmanager
def file_limits() -> "Iterator[FileLimits]":
    from roids.data.files import FileLimits, FileTooLargeError

    try:
        yield FileLimits(limits.BODY_BYTES.most, limits.MATRIX_CELLS.most)
    except FileTooLargeError as error:
        raise LimitError(error.code, error.detail) from None
