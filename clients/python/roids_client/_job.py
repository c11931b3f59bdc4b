"""What runs and studies share: they take a while, and can be paused, resumed and cancelled."""

import time
from typing import Any, Self

from roids_client._calls import Call, get
from roids_client._flow import Flow, Sleep
from roids_client._handle import Handle
from roids_client._operation import handle_operation
from roids_client.exceptions import WaitTimeoutError
from roids_wire.runs import ENDED

_SHORTEST_POLL = 0.03
_LONGEST_POLL = 1.0


class Job(Handle):
    @handle_operation
    def reload(self) -> Flow[Self]:
        """Read its state from the server again."""
        return self._reload()

    @handle_operation
    def pause(self) -> Flow[Self]:
        """Hold it, keeping all progress."""
        return self._command("pause")

    @handle_operation
    def resume(self) -> Flow[Self]:
        """Go on after a pause."""
        return self._command("resume")

    @handle_operation
    def cancel(self) -> Flow[Self]:
        """End it for good. A run keeps its best model so far, and a study its ended runs."""
        return self._command("cancel")

    def _reload(self, **query: Any) -> Flow[Self]:
        return self._update(get(self._path, **query))

    def _command(self, command: str) -> Flow[Self]:
        return self._update(Call("POST", f"{self._path}/{command}"))

    def _poll(self, timeout: float | None, **query: Any) -> Flow[None]:
        start = time.monotonic()
        while (status := dict((yield from self._reload(**query)))["status"]) not in ENDED:
            waited = time.monotonic() - start
            if timeout is not None and waited >= timeout:
                raise WaitTimeoutError(f"{self._path} is still {status} after {timeout} s.")
            # Polling at a tenth of the time waited adds at most a tenth to it.
            pause = min(max(_SHORTEST_POLL, waited / 10), _LONGEST_POLL)
            yield Sleep(pause if timeout is None else min(pause, timeout - waited))

    def _text(self, part: str, **query: Any) -> Flow[str]:
        response = yield get(f"{self._path}/{part}", **query)
        return str(response.text)
