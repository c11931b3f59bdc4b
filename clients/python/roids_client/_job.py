"""What runs and studies share: they take a while, and can be paused, resumed and cancelled."""

import time
from typing import Any, Self

from roids_client._calls import Call, get
from roids_client._flow import Flow, Sleep
from roids_client._handle import Handle
from roids_client.exceptions import WaitTimeoutError
from roids_wire.runs import ENDED

_SHORTEST_POLL = 0.03
_LONGEST_POLL = 1.0


class Job(Handle):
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
