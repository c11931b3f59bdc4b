"""Handles: replies that keep their connection, and so have methods."""

from typing import Any, ClassVar, Generic, Self, TypeVar
from urllib.parse import quote

from pydantic import ConfigDict, PrivateAttr

from roids_client._calls import Call, get
from roids_client._flow import Flow, delete, fetch
from roids_client._operation import Methods, operation
from roids_wire.base import Reply


def path_of(collection: str, id: str) -> str:
    return f"{collection}/{quote(id, safe='')}"


class Handle(Reply):
    """A session, a run or a study. Its fields are those of the latest reply about it."""

    model_config = ConfigDict(ignored_types=(Methods,))

    _collection: ClassVar[str]
    _connection: Any = PrivateAttr()

    id: str

    @operation
    def delete(self) -> Flow[None]:
        """Delete it from the server. A study's runs go with it."""
        return delete(self._path)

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

    def _update(self, call: Call) -> Flow[Self]:
        for name, value in (yield from fetch(call, type(self))):
            setattr(self, name, value)
        return self


H = TypeVar("H", bound=Handle)


class Handles(Generic[H]):
    _kind: type[H]

    def __init__(self, driver: object) -> None:
        self._connection = driver

    @operation
    def get(self, id: str) -> Flow[H]:
        """The one with this `id`."""
        return self._kind._open(get(path_of(self._kind._collection, id)), self._connection)
