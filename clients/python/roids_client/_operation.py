"""Operations: methods that are written once, as flows, and either block or are awaited."""

import inspect
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_args, overload

from roids_client._flow import Flow, T

P = ParamSpec("P")
B = TypeVar("B", bound="Blocking")
A = TypeVar("A", bound="Awaited")


class Blocking:
    """Its operations return their results. It has a `Driver` as `_connection`."""


class Awaited:
    """Its operations are coroutine functions. It has an `AsyncDriver` as `_connection`."""


class Methods:
    """A flow's two methods, with its parameters and its docstring."""

    def __init__(self, flow: Callable[..., Flow[Any]]) -> None:
        @wraps(flow)
        def blocking(self: Any, /, *arguments: Any, **options: Any) -> Any:
            return self._connection.run(flow(self, *arguments, **options))

        @wraps(flow)
        async def awaited(self: Any, /, *arguments: Any, **options: Any) -> Any:
            return await self._connection.run(flow(self, *arguments, **options))

        shown = inspect.signature(flow)
        shown = shown.replace(return_annotation=get_args(shown.return_annotation)[-1])
        vars(blocking)["__signature__"] = vars(awaited)["__signature__"] = shown
        self._blocking, self._awaited = blocking, awaited

    def _method(self, instance: object, owner: type) -> Any:
        method = self._awaited if issubclass(owner, Awaited) else self._blocking
        return method.__get__(instance, owner)


class _Operation(Methods, Generic[P, T]):
    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, instance: Awaited, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self._method(instance, owner)


class _HandleOperation(Methods, Generic[P]):
    @overload
    def __get__(self, instance: B, owner: type) -> Callable[P, B]: ...
    @overload
    def __get__(self, instance: A, owner: type) -> Callable[P, Coroutine[Any, Any, A]]: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self._method(instance, owner)


def operation(flow: Callable[Concatenate[Any, P], Flow[T]]) -> _Operation[P, T]:
    return _Operation(flow)


def handle_operation(flow: Callable[Concatenate[Any, P], Flow[Any]]) -> _HandleOperation[P]:
    """For a flow that gives `Self`, which type checkers can't follow through `operation`."""
    return _HandleOperation(flow)
