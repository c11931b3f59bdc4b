"""Reading a run's server-sent events, over as many connections as it takes."""

from collections.abc import Iterator

import httpx

from roids_client._calls import Call
from roids_client.exceptions import error_of
from roids_wire.runs import GenerationRecord, RunInfo

RECONNECT_SECONDS = 0.1


class EventReader:
    """Free of I/O, like a flow. `ended` is the run as the `done` event gave it."""

    def __init__(self, path: str, after: int | None) -> None:
        self.ended: RunInfo | None = None
        self._path = path
        self._after = after
        self._partial_line = b""
        self._fields: dict[bytes, bytes] = {}

    def call(self) -> Call:
        """The call that goes on after the latest whole event."""
        headers = {} if self._after is None else {"Last-Event-ID": str(self._after)}
        return Call("GET", self._path, headers=headers)

    def begin(self, response: httpx.Response) -> None:
        if not is_event_stream(response):
            raise error_of(response)
        self._partial_line, self._fields = b"", {}

    def feed(self, chunk: bytes) -> Iterator[GenerationRecord]:
        *lines, self._partial_line = (self._partial_line + chunk).split(b"\n")
        for line in lines:
            if line.strip():
                name, _, value = line.partition(b":")
                self._fields[name] = value.strip()
            elif record := self._finish_event():
                yield record

    def _finish_event(self) -> GenerationRecord | None:
        fields, self._fields = self._fields, {}
        kind = fields.get(b"event", b"message")
        if kind == b"done":
            self.ended = RunInfo.model_validate_json(fields[b"data"])
        if kind != b"message" or b"data" not in fields:
            return None
        record = GenerationRecord.model_validate_json(fields[b"data"])
        self._after = record.generation
        return record


def is_event_stream(response: httpx.Response) -> bool:
    media_type: str = response.headers.get("Content-Type", "")
    return response.is_success and media_type.startswith("text/event-stream")
