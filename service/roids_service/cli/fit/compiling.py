"""The wait while a first search compiles its kernels. A fit that needs none never waits."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event
from tqdm import tqdm

from roids_service.cli.terminal import tell

_BRIEF_SECONDS = 1.0
_NOTICE = "The first search after an installation compiles the engine. That takes 15 to 30 seconds."
_BREEDING = "from roids.search.sums.fitter import compile_breeding; compile_breeding()"


@contextmanager
def compiling_on_demand(preset: str) -> Iterator[None]:
    """Once the wait is more than brief, say so, and have a second core share the work."""
    with ExitStack() as stack:
        stack.enter_context(event.install_listener("numba:compile", _Watch(preset, stack)))
        yield


class _Watch(event.Listener):  # type: ignore[misc]
    """Numba tells it of each function that was not in the cache, and of each that those call."""

    def __init__(self, preset: str, stack: ExitStack) -> None:
        self._preset, self._stack = preset, stack
        self._depth, self._since, self._has_told = 0, 0.0, False

    def on_start(self, _: event.Event) -> None:
        if not self._depth:
            self._since = time.monotonic()
        self._depth += 1
        if not self._has_told and time.monotonic() - self._since > _BRIEF_SECONDS:
            self._has_told = True
            with tqdm.external_write_mode(sys.stderr):
                tell(_NOTICE)
            self._share()

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1

    def _share(self) -> None:
        """The search needs that kernel last. By then it is in the cache, or else compiled here."""
        from joblib import cpu_count

        if self._preset == "robust" and cpu_count() > 1:
            command = [sys.executable, "-P", "-c", _BREEDING]
            helper = self._stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            self._stack.callback(helper.kill)
