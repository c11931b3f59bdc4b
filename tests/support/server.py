"""A real `roids serve` process on loopback, which a test can kill and start again."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self, TypeVar
from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

from tests.support.forking import Fork

T = TypeVar("T")

# Third-party data, if it is there. With this as ROIDS_PROBLEMS_DIR, no test ever downloads.
SHARED_DATA = Path(__file__).parents[3] / "shared" / "data"

# Long enough for the kernels to compile on a busy machine. Only a failing test waits it out.
PATIENCE_SECONDS = 240

# For a server that is killed or frozen, so that its runs are free again sooner.
SHORT_LEASES = {"_ROIDS_LEASE_SECONDS": "2"}


def eventually(condition: Callable[[], T]) -> T:
    """Poll until `condition` gives something true, and return that."""
    start = time.monotonic()
    while not (outcome := condition()):
        waited = time.monotonic() - start
        assert waited < PATIENCE_SECONDS, "the condition never came true"
        # Asking takes processor time from the workers that the test is waiting for.
        time.sleep(min(0.02 + waited / 10, 0.15))
    return outcome


class Server:
    """Takes a free port at its first start, and keeps that port and its data from then on."""

    may_fork = False  # Scripts also use this class, with other releases and fewer packages.

    def __init__(
        self,
        data_dir: Path,
        *,
        slots: int = 0,
        environment: Mapping[str, str] | None = None,
        arguments: Sequence[str] = (),
        launcher: Sequence[str] = (),
        child_python: Path | None = None,
        has_own_group: bool = False,
    ) -> None:
        """`launcher` is a command that ends by executing its further arguments.

        With one, the server is a new Python process. Otherwise it may be a fork, which can
        lead a process group, and start its children with `child_python`.
        """
        self._launcher = launcher
        self._arguments = ["serve", *arguments]
        self.data_dir = data_dir
        self.slots = slots
        self._of_fork = {"python": str(child_python or sys.executable), "group": has_own_group}
        self.port = 0
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("ROIDS_")},
            "ROIDS_DATA_DIR": str(data_dir),
            "ROIDS_PROBLEMS_DIR": str(SHARED_DATA),
            **(environment or {}),
        }
        self._log = data_dir / "server.log"
        self._process: subprocess.Popen[str] | Fork | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def pid(self) -> int:
        assert self._process is not None, "the server is not running"
        return self._process.pid

    @property
    def log(self) -> str:
        return self._log.read_text()

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples in /metrics that have this name and these labels."""
        with urlopen(f"{self.url}/metrics", timeout=PATIENCE_SECONDS) as reply:
            text = reply.read().decode()
        return sum(
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def start(self) -> Self:
        self.data_dir.mkdir(parents=True, exist_ok=True)
        place = ["--host", "127.0.0.1", "--port", str(self.port), "--slots", str(self.slots)]
        self._process = self._launch([*self._arguments, *place])
        announced = re.search(r"http://127\.0\.0\.1:(\d+)", self._process.stdout.readline())
        if announced is None:
            self._process.kill()
            self._process = None
            raise RuntimeError(f"The server did not start:\n{self.log}")
        self.port = int(announced[1])
        return self

    def stop(self) -> int | None:
        """Send SIGTERM, and return the exit code."""
        return self._end(signal.SIGTERM)

    def kill(self) -> None:
        """Send SIGKILL to the server alone, and not to its workers."""
        self._end(signal.SIGKILL)

    def children(self) -> list[int]:
        """The ids of the server's own child processes."""
        return [pid for pid, _ in self._children()]

    def workers(self) -> list[int]:
        return [pid for pid, command in self._children() if "spawn_main" in command]

    def _launch(self, arguments: list[str]) -> subprocess.Popen[str] | Fork:
        with self._log.open("a") as log:
            if self.may_fork and not self._launcher:
                return Fork(arguments, self._environment, log, **self._of_fork)
            return subprocess.Popen(
                [*self._launcher, sys.executable, "-m", "roids_service", *arguments],
                env=self._environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def _children(self) -> list[tuple[int, str]]:
        rows = (line.split(None, 2) for line in _ps("-A", "-o", "pid=,ppid=,args=").splitlines())
        return [(int(pid), command) for pid, parent, command in rows if int(parent) == self.pid]

    def _end(self, how: signal.Signals) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        process.send_signal(how)
        try:
            return process.wait(PATIENCE_SECONDS)
        finally:
            process.kill()
            process.stdout.close()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()


def is_running(pid: int) -> bool:
    """False also for a process that has exited but that nobody has reaped."""
    return _ps("-p", str(pid), "-o", "stat=").strip()[:1] not in ("", "Z")


def _ps(*arguments: str) -> str:
    return subprocess.run(["ps", "-ww", *arguments], capture_output=True, text=True).stdout
