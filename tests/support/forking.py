"""Running `roids` in a fork of a process that has imported it already, which saves seconds.

A socket for each fork carries the command to it, and back its id, its output and its exit code.
"""

import atexit
import functools
import importlib
import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback

_PRELOADED = (
    *("roids_service.cli.main", "roids_service.app", "roids_service.api.protocol"),
    *("roids_service.logs", "roids_service.runs.planning", "roids_service.runs.results"),
    *("alembic.command", "joblib", "psycopg", "sqlalchemy.dialects.postgresql", "uvicorn"),
)
_starting = threading.Lock()


class Fork:
    """As much of `subprocess.Popen` as a server needs. Standard error goes to the file `log`."""

    def __init__(self, arguments, environment, log, *, python, group):
        self._socket, theirs = socket.socketpair()
        with theirs, _starting:
            socket.send_fds(_origin(), [b"f"], [theirs.fileno(), log.fileno()])
        self._socket.sendall(json.dumps([arguments, environment, python, group]).encode() + b"\n")
        self.stdout = self._socket.makefile()
        self.pid = int(self.stdout.readline())

    def send_signal(self, how):
        os.kill(self.pid, how)

    def wait(self, timeout):
        self._socket.settimeout(timeout)
        return int(self.stdout.read().split()[-1])

    def kill(self):
        """End it if need be, and let go of its id."""
        self.send_signal(signal.SIGKILL)
        self.stdout.close()
        self._socket.close()


@functools.cache
def _origin():
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs)
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


def _fork_on_request():
    from roids.warmup import warm_sampler

    for name in _PRELOADED:
        importlib.import_module(name)
    warm_sampler()
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while files := socket.recv_fds(requests, 1, 2)[1]:
        if os.fork() == 0:
            requests.close()
            _supervise(*files)
        for file in files:
            os.close(file)


def _supervise(line, log):
    """Report the command's exit code, and reap it only once the test has let go of its id."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    test = socket.socket(fileno=line)
    try:
        command = json.loads(test.makefile().readline())
        if (pid := os.fork()) == 0:
            _run(*command, line, log)
        end = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        test.sendall(b"%d\n" % (end.si_status if end.si_code == os.CLD_EXITED else -end.si_status))
        test.shutdown(socket.SHUT_WR)
        test.recv(1)
        os.waitpid(pid, 0)
    finally:
        os._exit(0)


def _run(arguments, environment, python, group, out, log):
    from roids_service.cli.main import main

    status = 1
    try:
        for file, standard in (os.open(os.devnull, os.O_RDONLY), 0), (out, 1), (log, 2):
            os.dup2(file, standard)
        sys.stdout, sys.stderr = (os.fdopen(file, "w", buffering=1) for file in (1, 2))
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir = None
        multiprocessing.set_executable(python)
        if group:
            os.setpgid(0, 0)
        print(os.getpid(), flush=True)
        status = main(arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


if __name__ == "__main__":
    _fork_on_request()
