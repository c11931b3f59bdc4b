"""The dashboard's cookies that were signed out. Each is kept until it would have expired."""

import time

from sqlalchemy import delete, select

from roids_service.store.database import Database
from roids_service.store.schema import sign_outs


class SignOuts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, id: str, expires_at: float) -> None:
        with self._database.write() as connection:
            connection.execute(delete(sign_outs).where(sign_outs.c.expires_at < time.time()))
            row = {"id": id, "expires_at": expires_at}
            connection.execute(self._database.insert_if_absent(sign_outs), row)

    def has(self, id: str) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(sign_outs.c.id).where(sign_outs.c.id == id)) is not None
