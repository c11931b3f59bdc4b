"""`roids serve`."""

import argparse
import gc
import os
import re
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from roids_service.cli.options import whole_number
from roids_service.cli.terminal import FAILED, CommandError
from roids_service.config import Config, is_loopback

# Longer than clients keep an idle connection, so that they never reuse one that is closing.
_KEEP_ALIVE_SECONDS = 75
_SECONDS_FOR_REQUESTS = 6
_SECONDS_TO_EXIT = 8
_BACKLOG = 2048


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Start the HTTP service."
    parser.epilog = "Sessions and runs are kept in ROIDS_DATA_DIR, or in ROIDS_DATABASE_URL."
    parser.add_argument(
        "--host", default="127.0.0.1", help="any but loopback needs keys (%(default)s)"
    )
    parser.add_argument(
        "--port", type=whole_number(0, 65535), default=8000, help="0 takes a free one (%(default)s)"
    )
    parser.add_argument(
        "--slots",
        type=whole_number(0, 1024),
        help="worker processes for runs (one per core; none with Dask)",
    )
    parser.add_argument(
        "--root-path", type=_prefix, default="", help="the path that a proxy serves it under"
    )
    parser.set_defaults(run=_run)


def _prefix(text: str) -> str:
    prefix = text.rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", prefix, re.ASCII):
        raise argparse.ArgumentTypeError("give a path of letters and digits, such as /roids")
    return prefix


def _run(options: argparse.Namespace) -> int:
    config = Config.from_environment(options.slots)
    host = "127.0.0.1" if options.host.lower() == "localhost" else options.host
    if not config.users_by_key and not is_loopback(host):
        raise CommandError(
            f"--host {host!r} is not a loopback address, so others could reach the server. Set "
            "ROIDS_API_KEYS to one or more secret keys, with commas between, or use 127.0.0.1.",
            FAILED,
        )
    # Until the server runs, SIGTERM ends the start as Ctrl-C does, with the workers closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # Listening before the slow imports lets early clients wait instead of being refused.
        listener = socket.create_server((host, options.port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise CommandError(
            f"Port {options.port} of {host} can't be used: {error.strerror}. "
            "Pass another --port or --host.",
            FAILED,
        ) from None
    with listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        _serve(listener, config, options.root_path)
    # All is closed. Python's own tidying up would take seconds more on a busy machine.
    os._exit(0)


def _serve(listener: socket.socket, config: Config, prefix: str) -> None:
    gc.disable()  # Starting makes many objects and next to no garbage.
    import uvicorn

    from roids_service.api.protocol import Http11
    from roids_service.app import create_app
    from roids_service.backend import open_backend
    from roids_service.logs import configure_logs

    configure_logs()
    with open_backend(config) as backend:
        options = uvicorn.Config(
            create_app(backend, config, lambda: server.should_exit, prefix),
            log_config=None,
            access_log=False,
            http=Http11,
            ws="none",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_SECONDS_FOR_REQUESTS,
        )
        server: uvicorn.Server = uvicorn.Server(options)
        threading.Thread(
            target=_exit_in_time, args=[lambda: server.should_exit], daemon=True
        ).start()
        # Uvicorn raises its signal again once it has stopped. None may cut the closing short.
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        gc.freeze()
        gc.enable()
        print(f"ROIDS is serving on {_url(listener)} (dashboard: /ui, API: /docs)", flush=True)
        server.run([listener])


def _exit_in_time(is_stopping: Callable[[], bool]) -> None:
    """No thread can be stopped from outside. Exiting under one loses no more than a crash does."""
    while not is_stopping():
        time.sleep(0.2)
    time.sleep(_SECONDS_TO_EXIT)
    os._exit(0)


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
