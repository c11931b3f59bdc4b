"""Real Dask processes, with every address on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

from tests.support.ports import free_port

_ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """Starts nothing by itself, and kills what it was asked to start at the end of its block."""

    def __init__(self, directory: Path) -> None:
        self.port = free_port()
        self.address = f"tcp://127.0.0.1:{self.port}"
        self._directory = directory
        self._processes: list[subprocess.Popen[bytes]] = []

    def start_scheduler(self) -> subprocess.Popen[bytes]:
        return self.start("scheduler", "--port", str(self.port), *_ON_LOOPBACK)

    def start_worker(self, **environment: str) -> subprocess.Popen[bytes]:
        options = ["--nthreads", "1", "--no-nanny", *_ON_LOOPBACK]
        return self.start("worker", self.address, *options, **environment)

    def start(self, *arguments: str, **environment: str) -> subprocess.Popen[bytes]:
        with (self._directory / "dask.log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments],
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self._directory)} | environment,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        self._processes.append(process)
        return process

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
