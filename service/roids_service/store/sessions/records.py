"""One session's log and subsets in the database, as the library's driver needs them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import count
from typing import Any

import numpy as np
from sqlalchemy import (
    BigInteger,
    Connection,
    bindparam,
    delete,
    func,
    insert,
    literal,
    select,
    update,
)

from roids.sampling.order import Indices
from roids.sampling.records.storage import (
    NewUpdate,
    OvertakenError,
    Receipt,
    Rewound,
    Stored,
    Subsets,
    Update,
    View,
)
from roids.sampling.samplers.method import Draw, State
from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.idempotency import IdempotencyKey, earlier_reply
from roids_service.store.listing import checked_id
from roids_service.store.schema import sessions, subsets, updates
from roids_service.store.sessions.matrices import Upload, drop_matrices, read_matrix
from roids_service.store.sessions.rows import (
    SESSION,
    StoredSession,
    packed,
    packed_state,
    plan_columns,
    unpacked,
    unpacked_state,
)

# Built once: building these statements takes longer than running them.
_ID = bindparam("session", type_=sessions.c.id.type)
_ASKED = bindparam("asked", type_=BigInteger)
_IS_KEPT = updates.c.matrix_id.is_not(None) | updates.c.state.is_not(None)
_UPDATE = (*updates.c[Update._fields[:-1]], _IS_KEPT)
_OWN_UPDATES = select(*_UPDATE).where(updates.c.session_id == _ID)
_other = updates.alias().c
_IN_FORCE = (
    select(_other.number)
    .where(_other.session_id == _ID, _other.since <= _ASKED)
    .order_by(_other.since.desc(), _other.number.desc())
    .limit(1)
)
_FOLLOWING = select(func.min(_other.refreshed_at)).where(
    _other.session_id == _ID, _other.since > _ASKED, _other.refreshed_at > _ASKED
)
_VIEW = (
    SESSION.add_columns(*_UPDATE, _FOLLOWING.scalar_subquery())
    .outerjoin_from(
        sessions,
        updates,
        (updates.c.session_id == _ID) & (updates.c.number == _IN_FORCE.scalar_subquery()),
    )
    .where(sessions.c.id == _ID)
)
_SUBSETS = select(*subsets.c["generation", "cases", "weights", "base", "is_offer"]).where(
    subsets.c.session_id == _ID, subsets.c.generation.between(_ASKED, bindparam("last"))
)
_CHANGE = update(sessions).where(sessions.c.id == _ID, sessions.c.revision == bindparam("seen"))
_DROP_OFFERS = delete(subsets).where(
    subsets.c.session_id == _ID,
    subsets.c.generation.between(_ASKED, bindparam("last")),
    subsets.c.is_offer,
)
_ADD_SUBSET, _ADD_UPDATE = insert(subsets), insert(updates)


class SessionRecords:
    """The storage of one call. It computes outside any transaction, so it may be overtaken."""

    session: StoredSession  # As this call last saw or left it.

    def __init__(self, database: Database, id: str, key: IdempotencyKey | None = None) -> None:
        """With a `key`, a rewind acts once."""
        self._database, self._id, self._key = database, checked_id("session", id), key

    def view(self, generation: int) -> View:
        with self._database.read() as connection:
            row = connection.execute(_VIEW, {"session": self._id, "asked": generation}).first()
            if row is None:
                raise not_found("session", self._id)
            cut = -len(_UPDATE) - 1
            self.session = session = StoredSession(*row[:cut])
            plan = session.whole_plan(connection)
        own = None if row[cut] is None else _update_of(row[cut:-1])
        return View(plan, session.latest_generation, own, row[-1], session.revision)

    def subsets(self, generations: range) -> Subsets:
        rows = self._read(_SUBSETS, asked=generations[0], last=generations[-1])
        return {generation: _stored_of(*rest) for generation, *rest in rows}

    def first_unserved(self, generation: int) -> int:
        later = select(subsets.c.generation).where(
            subsets.c.session_id == _ID, subsets.c.generation >= generation
        )
        served = {each for (each,) in self._read(later)}
        return next(each for each in count(generation) if each not in served)

    def excluded(self, listing: int) -> Indices:
        own = (updates.c.session_id == _ID) & (updates.c.number == listing)
        rows = self._read(select(updates.c.excluded).where(own))
        return unpacked(rows[0].excluded if rows else b"").astype(np.int64)

    def updates(self, since: int = 0, generation: int | None = None) -> list[Update]:
        query = _OWN_UPDATES.where(updates.c.since >= since).order_by(updates.c.number)
        if generation is not None:
            query = query.where(updates.c.generation == generation)
        return list(map(_update_of, self._read(query)))

    def states(self, update: Update, first: int, last: int) -> list[State]:
        query = select(*updates.c["digest", "state", "matrix_id", "n_rows"]).where(
            updates.c.session_id == self._id, updates.c.number.between(first, last)
        )
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(updates.c.number)).all()
            if not rows or rows[-1].digest != update.digest:
                raise OvertakenError
            if rows[0].state is not None:
                return [unpacked_state(row.state) for row in rows]
            matrix = read_matrix(connection, self._id, rows[0].matrix_id, rows[0].n_rows)
        if matrix is None:
            raise OvertakenError
        return [{"errors": matrix}]

    def record(self, view: View, subsets: Subsets, new: NewUpdate | None = None) -> None:
        served = (generation for generation, each in subsets.items() if not each.is_offer)
        changes = {"latest_generation": max([view.latest_generation or 0, *served])}
        rows = [_row_of(self._id, generation, each) for generation, each in subsets.items()]
        upload = Upload(self._id, new.state["errors"]) if new and "errors" in new.state else None
        if new and upload:
            changes["latest_refresh"] = new.update.since
            upload.begin(self._database)
        with self._database.write() as connection:
            if self._change(connection, view, changes):
                if rows and view.plan.learns:
                    span = {"session": self._id, "asked": min(subsets), "last": max(subsets)}
                    connection.execute(_DROP_OFFERS, span)
                if rows:
                    connection.execute(_ADD_SUBSET, rows)
                if new:
                    self._add(connection, new, upload, view.plan.n_bases_kept)
                return
            if upload:
                upload.abandon(connection)
        raise OvertakenError

    def rewind(self, view: View, rewound: Rewound) -> None:
        generation, last, tail, plan = rewound
        forgotten = updates.c.number > (last.number if last else -1)
        forgotten &= updates.c.number.not_in([each.number for each in tail])
        is_own, last = subsets.c.session_id == self._id, tail[-1] if tail else last
        latest = select(func.max(subsets.c.generation)).where(
            is_own, subsets.c.generation < generation, ~subsets.c.is_offer
        )
        with self._database.write() as connection:
            changes: dict[str, Any] = {
                "latest_generation": connection.scalar(latest),
                "latest_refresh": last and last.refreshed_at,
            }
            columns = {} if plan.growth == view.plan.growth else plan_columns(plan)
            after = replace(
                self.session, growth=columns.get("growth", self.session.growth), **changes
            )
            earlier = earlier_reply(
                self._database, connection, self._key, json.dumps(asdict(after))
            )
            self.session = StoredSession(**json.loads(earlier)) if earlier else after
            if earlier:
                return
            if not self._change(connection, view, changes | columns):
                raise OvertakenError
            drop_matrices(connection, self._id, forgotten)
            connection.execute(delete(updates).where(updates.c.session_id == self._id, forgotten))
            connection.execute(delete(subsets).where(is_own, subsets.c.generation >= generation))
            for each in tail:
                place = (updates.c.session_id == self._id) & (updates.c.number == each.number)
                expired = {} if each.is_kept else {"state": None}
                connection.execute(update(updates).where(place).values(_columns_of(each) | expired))

    def _read(self, query: Any, **values: int) -> Sequence[Any]:
        with self._database.read() as connection:
            return connection.execute(query, {"session": self._id, **values}).all()

    def _change(self, connection: Connection, view: View, changes: dict[str, Any]) -> bool:
        place = {"session": self._id, "seen": view.revision, "revision": view.revision + 1}
        return bool(connection.execute(_CHANGE, changes | place).rowcount)

    def _add(
        self, connection: Connection, new: NewUpdate, upload: Upload | None, n_kept: int | None
    ) -> None:
        row = _columns_of(new.update) | {
            "session_id": self._id,
            "excluded": packed(new.excluded) if new.update.listing == new.update.number else b"",
            "n_rows": len(new.state["errors"]) if upload else 0,
            "matrix_id": upload and upload.id,
            "state": None if upload else packed_state(new.state),
        }
        if upload:
            upload.complete(connection)
        connection.execute(_ADD_UPDATE, row)
        if n_kept and new.update.base == new.update.number:
            kept = (updates.c.session_id == self._id) & _IS_KEPT
            bases = select(updates.c.number).where(kept, updates.c.base == updates.c.number)
            newest = bases.order_by(updates.c.number.desc())
            oldest = connection.scalar(newest.offset(literal(n_kept - 1, BigInteger)).limit(1))
            if oldest is not None:
                drop_matrices(connection, self._id, updates.c.number < oldest)
                expired = update(updates).where(kept, updates.c.number < oldest)
                connection.execute(expired.values(state=None))


def _update_of(row: Sequence[Any]) -> Update:
    *place, receipt, is_kept = row
    return Update._make([*place, Receipt(*json.loads(receipt or "[]")), bool(is_kept)])


def _columns_of(update: Update) -> dict[str, Any]:
    plain = dict(zip(Update._fields[:-1], update, strict=False))
    return plain | {"receipt": json.dumps(update.receipt)}


def _stored_of(cases: bytes, weights: bytes | None, listing: int | None, is_offer: bool) -> Stored:
    unequal = None if weights is None else np.frombuffer(weights, "<f4")
    return Stored(Draw(unpacked(cases).astype(np.int64), unequal), listing, is_offer)


def _row_of(id: str, generation: int, stored: Stored) -> dict[str, Any]:
    (cases, unequal), listing, is_offer = stored
    weights = None if unequal is None else unequal.astype("<f4").tobytes()
    own = {"cases": packed(cases), "weights": weights, "base": listing, "is_offer": is_offer}
    return {"session_id": id, "generation": generation, **own}
