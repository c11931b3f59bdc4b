"""Idempotency keys: a repeated request gets its first reply again, and acts only once."""

import hashlib
import json
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, delete, select

from roids.errors import ConflictError
from roids_service.store.database import Database
from roids_service.store.schema import idempotency_keys as keys
from roids_service.users import SHARED, current_user

_KEPT_SECONDS = 7 * 24 * 3600
# Two transactions that waited for each other's expired keys would deadlock.
_EXPIRED = select(keys.c.digest).where(keys.c.created_at < bindparam("before"))
_FORGET = delete(keys).where(keys.c.digest.in_(_EXPIRED.with_for_update(skip_locked=True)))


@dataclass(frozen=True)
class IdempotencyKey:
    digest: str
    body_digest: str

    @classmethod
    def of(cls, key: str | None, scope: str, body: BaseModel) -> Self | None:
        """A key holds for its user and `scope`. Spacing and field order don't alter a body."""
        if key is None:
            return None
        user = current_user()
        place = [scope, key] if user == SHARED else [scope, key, user]
        return cls(_digest(place), _digest(body.model_dump(exclude_none=True)))


def earlier_reply(
    database: Database, connection: Connection, key: IdempotencyKey | None, reply: str
) -> str | None:
    """What `key` was answered before. If it is new, record `reply`: the caller then acts.

    Call it in the transaction that acts, so that both happen or neither does.
    """
    if key is None:
        return None
    now = database.now(connection)
    connection.execute(_FORGET, {"before": now - _KEPT_SECONDS})
    record = database.insert_if_absent(keys).execution_options(preserve_rowcount=True)
    values = {"digest": key.digest, "body_digest": key.body_digest, "reply": reply}
    if connection.execute(record, {**values, "created_at": now}).rowcount:
        return None
    earlier = connection.execute(select(keys).where(keys.c.digest == key.digest)).one()
    if earlier.body_digest != key.body_digest:
        raise ConflictError(
            "idempotency_key_reused",
            "This Idempotency-Key came with another body before. Use a new key for a new request.",
        )
    return str(earlier.reply)


def _digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=_array_digest)
    return hashlib.sha256(text.encode()).hexdigest()


def _array_digest(array: np.ndarray) -> object:
    if array.dtype == object:
        return array.tolist()
    return [array.shape, hashlib.sha256(array.tobytes()).hexdigest()]
