"""Uploaded data sets in the database."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from roids.errors import ConflictError, shortened
from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.idempotency import IdempotencyKey, earlier_reply
from roids_service.store.listing import new_id, newest_first, own_row
from roids_service.store.schema import datasets, runs, studies, tables
from roids_service.store.tables import drop_unused
from roids_wire.datasets import DatasetInfo, DatasetPage
from roids_wire.runs import ENDED

_MOST_JOBS_NAMED = 5


@dataclass(frozen=True)
class Job:
    section: Literal["studies", "runs"]
    id: str
    name: str | None

    def __str__(self) -> str:
        kind = "Study" if self.section == "studies" else "Run"
        return f'{kind} "{shortened(self.name)}" ({self.id})' if self.name else f"{kind} {self.id}"


@dataclass(frozen=True)
class StoredDataset:
    info: DatasetInfo
    table_id: str
    table: bytes


class DatasetStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, info: DatasetInfo, table: bytes, key: IdempotencyKey | None) -> DatasetInfo:
        description, table_id = info.model_dump_json(), new_id()
        with self._database.write() as connection:
            if reply := earlier_reply(self._database, connection, key, description):
                return DatasetInfo.model_validate_json(reply)
            connection.execute(insert(tables), {"id": table_id, "content": table})
            row = {"id": info.id, "table_id": table_id, "description": description}
            connection.execute(insert(datasets), row)
        return info

    def get(self, id: str) -> DatasetInfo:
        with self._database.read() as connection:
            row = own_row(connection, datasets, "dataset", id)
        return DatasetInfo.model_validate_json(row["description"])

    def with_table(self, id: str) -> StoredDataset:
        with self._database.snapshot() as connection:
            row = own_row(connection, datasets, "dataset", id)
            table = connection.execute(select(tables).where(tables.c.id == row["table_id"])).one()
        return StoredDataset(DatasetInfo.model_validate_json(row["description"]), *table)

    def page(self, limit: int, cursor: str | None) -> DatasetPage:
        with self._database.read() as connection:
            rows, next_cursor = newest_first(connection, datasets, limit, cursor)
        items = [DatasetInfo.model_validate_json(row.description) for row in rows]
        return DatasetPage(items=items, next_cursor=next_cursor)

    def unfinished_jobs(self, id: str) -> list[Job]:
        self.get(id)
        with self._database.read() as connection:
            return _unfinished_jobs(connection, id)

    def delete(self, id: str) -> None:
        with self._database.deletion() as connection:
            table_id = own_row(connection, datasets, "dataset", id, lock=True)["table_id"]
            if jobs := _unfinished_jobs(connection, id):
                raise ConflictError(
                    "dataset_in_use", f"{jobs[0]} needs the data set. Let it end, or cancel it."
                )
            connection.execute(delete(datasets).where(datasets.c.id == id))
            drop_unused(connection, [table_id])


def _unfinished_jobs(connection: Connection, id: str) -> list[Job]:
    """The first few studies, and runs outside studies, that still need the data set."""
    needs = (runs.c.dataset_id == id) & runs.c.status.not_in(ENDED)
    of_studies = select(studies.c.id, studies.c.name).where(
        studies.c.id.in_(select(runs.c.study_id).where(needs))
    )
    alone = select(runs.c.id, runs.c.name).where(needs, runs.c.study_id.is_(None))
    return [
        *(Job("studies", *row) for row in connection.execute(of_studies.limit(_MOST_JOBS_NAMED))),
        *(Job("runs", *row) for row in connection.execute(alone.limit(_MOST_JOBS_NAMED))),
    ]


def hold_datasets(connection: Connection, ids: Iterable[str]) -> None:
    """Keep these from being deleted until the transaction ends. Raises NotFoundError."""
    for id in ids:
        query = select(datasets.c.id).where(datasets.c.id == id).with_for_update(read=True)
        if connection.scalar(query) is None:
            raise not_found("dataset", id)
