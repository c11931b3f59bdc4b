"""Handles: replies that keep their connection, and so have methods."""

from typing import Any, ClassVar, Self
from urllib.parse import quote

from pydantic import PrivateAttr

from roids_client._calls import Call, get
from roids_client._flow import Flow, fetch
from roids_client.models.base import Reply


class Handle(Reply):
    """A session or a run. Its fields are those of the latest reply about it."""

    _collection: ClassVar[str]
    _connection: Any = PrivateAttr()

    id: str

    @classmethod
    def _path_of(cls, id: str) -> str:
        return f"{cls._collection}/{quote(id, safe='')}"

    @property
    def _path(self) -> str:
        return self._path_of(self.id)

    @classmethod
    def _of(cls, reply: Reply, driver: object) -> Self:
        handle = cls.model_construct(**dict(reply))
        handle._connection = driver
        return handle

    @classmethod
    def _open(cls, call: Call, driver: object) -> Flow[Self]:
        return cls._of((yield from fetch(call, cls)), driver)

    @classmethod
    def _get(cls, id: str, driver: object) -> Flow[Self]:
        return cls._open(get(cls._path_of(id)), driver)

    def _update(self, call: Call) -> Flow[Self]:
        for name, value in (yield from fetch(call, type(self))):
            setattr(self, name, value)
        return self
