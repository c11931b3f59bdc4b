"""The two ways to carry out a flow: blocking, and on an event loop."""

import asyncio
import inspect
import ipaddress
import os
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, closing, suppress
from typing import Any

import httpx

from roids_client._calls import Call
from roids_client._events import RECONNECT_SECONDS, EventReader, is_event_stream
from roids_client._flow import Attempt, Evaluate, Flow, Retries, Sleep, T
from roids_wire.runs import GenerationRecord

_CONNECT_SECONDS = 10.0


def _http_options(url: str, api_key: str | None, timeout: float | None) -> dict[str, Any]:
    api_key = api_key or os.environ.get("ROIDS_API_KEY")
    return {
        "base_url": url,
        "headers": {"Authorization": f"Bearer {api_key}"} if api_key else {},
        "timeout": httpx.Timeout(timeout, connect=_CONNECT_SECONDS),
        "mounts": _past_any_proxy(httpx.URL(url)),
    }


def _past_any_proxy(url: httpx.URL) -> dict[str, None]:
    """A proxy in the environment can't reach this machine's loopback, and must not see the key."""
    try:
        address = ipaddress.ip_address(url.host)
        is_local = address.is_loopback or address.is_unspecified
    except ValueError:
        is_local = f".{url.host}".rstrip(".").endswith(".localhost")
    return {f"all://{url.netloc.decode()}": None} if is_local else {}


def _request(http: httpx.Client | httpx.AsyncClient, call: Call) -> httpx.Request:
    return http.build_request(
        call.method, call.path, params=call.params, content=call.content, headers=call.headers
    )


class Driver:
    def __init__(
        self, url: str, api_key: str | None, timeout: float | None, retry_seconds: float
    ) -> None:
        self.http = httpx.Client(**_http_options(url, api_key, timeout))
        self._retry_seconds = retry_seconds

    def run(self, flow: Flow[T]) -> T:
        try:
            step = next(flow)
            while True:
                try:
                    outcome = self._perform(step)
                except StopIteration:
                    raise
                except BaseException as error:
                    step = flow.throw(error)
                else:
                    step = flow.send(outcome)
        except StopIteration as stop:
            if inspect.getgeneratorstate(flow) != inspect.GEN_CLOSED:
                raise  # The caller's errors_of raised it: it is not the flow's result.
            result: T = stop.value
            return result

    def follow(self, reader: EventReader) -> Iterator[GenerationRecord]:
        while True:
            with closing(self._perform(reader.call())) as response, suppress(httpx.TransportError):
                reader.begin(response)
                for chunk in response.iter_bytes():
                    yield from reader.feed(chunk)
            if reader.ended:
                return
            time.sleep(RECONNECT_SECONDS)

    def _perform(self, step: Call | Sleep | Evaluate) -> Any:
        if isinstance(step, Sleep):
            return time.sleep(step.seconds)
        if isinstance(step, Evaluate):
            return step.errors_of()
        retries = Retries(step, self.http.base_url, self._retry_seconds)
        while isinstance(verdict := retries.judge(self._attempt(step)), Sleep):
            time.sleep(verdict.seconds)
        return verdict

    def _attempt(self, call: Call) -> Attempt:
        try:
            response = self.http.send(_request(self.http, call), stream=True)
            if not is_event_stream(response):
                with closing(response):
                    response.read()
        except httpx.TransportError as error:
            return error
        return response


class AsyncDriver:
    def __init__(
        self, url: str, api_key: str | None, timeout: float | None, retry_seconds: float
    ) -> None:
        self.http = httpx.AsyncClient(**_http_options(url, api_key, timeout))
        self._retry_seconds = retry_seconds

    async def run(self, flow: Flow[T]) -> T:
        try:
            step = next(flow)
            while True:
                try:
                    outcome = await self._perform(step)
                except StopIteration:
                    raise
                except BaseException as error:
                    step = flow.throw(error)
                else:
                    step = flow.send(outcome)
        except StopIteration as stop:
            result: T = stop.value
            return result

    async def follow(self, reader: EventReader) -> AsyncGenerator[GenerationRecord, None]:
        while True:
            async with aclosing(await self._perform(reader.call())) as response:
                reader.begin(response)
                with suppress(httpx.TransportError):
                    async for chunk in response.aiter_bytes():
                        for record in reader.feed(chunk):
                            yield record
            if reader.ended:
                return
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _perform(self, step: Call | Sleep | Evaluate) -> Any:
        if isinstance(step, Sleep):
            return await asyncio.sleep(step.seconds)
        if isinstance(step, Evaluate):
            errors = step.errors_of()
            return await errors if inspect.isawaitable(errors) else errors
        retries = Retries(step, self.http.base_url, self._retry_seconds)
        while isinstance(verdict := retries.judge(await self._attempt(step)), Sleep):
            await asyncio.sleep(verdict.seconds)
        return verdict

    async def _attempt(self, call: Call) -> Attempt:
        try:
            response = await self.http.send(_request(self.http, call), stream=True)
            if not is_event_stream(response):
                async with aclosing(response):
                    await response.aread()
        except httpx.TransportError as error:
            return error
        return response
