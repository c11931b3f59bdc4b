"""Error matrices in the database.

A matrix is stored in parts, so that a large one never keeps other writers waiting for long. It
counts as stored once a refresh names it. Parts that a crash left over go at the next refresh.
"""

import time

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from roids_service.errors import not_found
from roids_service.store.database import Database
from roids_service.store.listing import new_id
from roids_service.store.schema import matrix_parts, sessions, updates

PART_BYTES = 2**20
# A thread that takes the write connection back at once would starve those that wait for it.
_GIVE_WAY_SECONDS = 0.001


class Upload:
    """A matrix on its way in. Its last part joins the transaction that records the refresh."""

    def __init__(self, session_id: str, matrix: NDArray[np.float64]) -> None:
        self.id = new_id()
        self._session_id = session_id
        self._owner = select(sessions.c.id).where(sessions.c.id == session_id)
        content = np.ascontiguousarray(matrix, "<f8").data.cast("B")
        self._parts = [
            {
                "session_id": session_id,
                "matrix_id": self.id,
                "part": part,
                "content": content[start : start + PART_BYTES],
            }
            for part, start in enumerate(range(0, len(content), PART_BYTES))
        ]

    def begin(self, database: Database) -> None:
        owner = self._owner.with_for_update(read=True, key_share=True)
        for part in self._parts[:-1]:
            with database.write(flush=False) as connection:
                if connection.scalar(owner) is None:
                    raise not_found("session", self._session_id)
                connection.execute(insert(matrix_parts), part)
            time.sleep(_GIVE_WAY_SECONDS)

    def complete(self, connection: Connection) -> None:
        """The refresh overtakes the session's other uploads, so their parts are of no more use."""
        connection.execute(insert(matrix_parts), self._parts[-1])
        if len(self._parts) > 1:
            named = select(updates.c.matrix_id).where(
                updates.c.session_id == self._session_id, updates.c.matrix_id.is_not(None)
            )
            connection.execute(
                delete(matrix_parts).where(
                    matrix_parts.c.session_id == self._session_id,
                    matrix_parts.c.matrix_id != self.id,
                    matrix_parts.c.matrix_id.not_in(named),
                )
            )

    def abandon(self, connection: Connection) -> None:
        # Whoever deletes parts holds their session first, so that no two wait for each other.
        connection.execute(self._owner.with_for_update(key_share=True))
        connection.execute(delete(matrix_parts).where(_parts_of(self._session_id, self.id)))


def read_matrix(
    connection: Connection, session_id: str, matrix_id: str, n_rows: int
) -> NDArray[np.float64] | None:
    """None if the matrix has been dropped."""
    query = select(matrix_parts.c.content).where(_parts_of(session_id, matrix_id))
    parts = connection.scalars(query.order_by(matrix_parts.c.part))
    values = [np.frombuffer(part, "<f8") for part in parts]
    return np.concatenate(values).reshape(n_rows, -1) if values else None


def drop_matrices(connection: Connection, session_id: str, which: ColumnElement[bool]) -> None:
    """Drop the matrices of those of the session's updates that meet the condition."""
    chosen = (updates.c.session_id == session_id) & updates.c.matrix_id.is_not(None) & which
    connection.execute(
        delete(matrix_parts).where(
            matrix_parts.c.session_id == session_id,
            matrix_parts.c.matrix_id.in_(select(updates.c.matrix_id).where(chosen)),
        )
    )
    connection.execute(update(updates).where(chosen).values(matrix_id=None))


def _parts_of(session_id: str, matrix_id: str) -> ColumnElement[bool]:
    return (matrix_parts.c.session_id == session_id) & (matrix_parts.c.matrix_id == matrix_id)
