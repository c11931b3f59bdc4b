"""Handles: replies that keep their connection, and so have methods."""

from typing import Any, ClassVar, Self
from urllib.parse import quote

from pydantic import ConfigDict, PrivateAttr

from roids_client._calls import Call, get
from roids_client._flow import Flow, fetch
from roids_client._operation import Methods
from roids_wire.base import Reply


def path_of(collection: str, id: str) -> str:
    return f"{collection}/{quote(id, safe='')}"


class Handle(Reply):
    """A session, a run or a study. Its fields are those of the latest reply about it."""

    model_config = ConfigDict(ignored_types=(Methods,))

    _collection: ClassVar[str]
    _connection: Any = PrivateAttr()

    id: str

    @property
    def _path(self) -> str:
        return path_of(self._collection, self.id)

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
        return cls._open(get(path_of(cls._collection, id)), driver)

    def _update(self, call: Call) -> Flow[Self]:
        for name, value in (yield from fetch(call, type(self))):
            setattr(self, name, value)
        return self
