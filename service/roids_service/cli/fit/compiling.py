"""The wait while a first search compiles its kernels. A fit that needs none never waits."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

from roids.compiled import on_long_compiling
from roids_service.cli.terminal import tell

_NOTICE = "The first search after an installation compiles the engine. That takes 15 to 30 seconds."
_BREEDING = "from roids.search.sums.fitter import compile_breeding; compile_breeding()"


@contextmanager
def compiling_on_demand(preset: str) -> Iterator[None]:
    """Once the wait is more than brief, say so, and have a second core share the work."""

    def begin() -> None:
        from joblib import cpu_count

        with tqdm.external_write_mode(sys.stderr):
            tell(_NOTICE)
        # The search needs that kernel last. By then it is in the cache, or else compiled here.
        if preset == "robust" and cpu_count() > 1:
            command = [sys.executable, "-P", "-c", _BREEDING]
            stack.callback(
                stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)).kill
            )

    with ExitStack() as stack:
        on_long_compiling.append(begin)
        stack.callback(on_long_compiling.clear)
        yield
