"""Ids, and pages of rows."""

import re
import uuid
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, bindparam, select

from roids_service.errors import not_found
from roids_service.users import current_user

_ID = re.compile(r"[0-9a-f]{32}")


def new_id() -> str:
    return uuid.uuid4().hex


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def checked_id(kind: str, id: str) -> str:
    """Keeps text that a database would refuse, such as NUL, out of queries."""
    if not is_id(id):
        raise not_found(kind, id)
    return id


def owned(table: Table) -> ColumnElement[bool]:
    """The rows of whoever is calling when the statement runs, so it can be built beforehand."""
    return table.c.owner == bindparam(None, callable_=current_user)


def own_row(
    connection: Connection, table: Table, kind: str, id: str, *, lock: bool = False
) -> dict[str, Any]:
    """Raises NotFoundError, also for another user's row."""
    query = select(table).where(table.c.id == checked_id(kind, id), owned(table))
    row = connection.execute(query.with_for_update() if lock else query).first()
    if row is None:
        raise not_found(kind, id)
    return row._asdict()


def newest_first(
    connection: Connection,
    table: Table,
    limit: int,
    cursor: str | None,
    *conditions: ColumnElement[bool],
    without: Sequence[str] = (),
) -> tuple[Sequence[Row[*tuple[Any, ...]]], str | None]:
    """A page of the user's rows, and the next one's cursor. New rows don't shift the pages."""
    columns = (column for column in table.c if column.name not in without)
    query = select(*columns).where(owned(table), *conditions)
    query = query.order_by(table.c.position.desc()).limit(limit + 1)
    if cursor is not None:
        query = query.where(table.c.position <= int(cursor))
    rows = connection.execute(query).all()
    return rows[:limit], str(rows[limit].position) if len(rows) > limit else None
