"""The `roids` command. Each subcommand imports what it needs when it runs, so help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from roids_service.cli import backup, fit, predict, reproduce, runs, serve
from roids_service.cli.terminal import BAD_INPUT, FAILED, INTERRUPTED, CommandError, tell

_COMMANDS = {
    "serve": (serve, "start the HTTP service and the dashboard"),
    "backup": (backup, "copy a server's database, also while it runs"),
    "fit": (fit, "find a formula for a table"),
    "predict": (predict, "apply a saved formula to a table"),
    "runs": (runs, "list, watch, pause and cancel a server's runs"),
    "reproduce": (reproduce, "run the paper's study"),
}


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        import roids

        print(f"roids {roids.__version__}")
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="roids", description="Outlier-aware down-sampling, and symbolic regression."
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", dest="command", required=True
    )
    for name, (module, summary) in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary))
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except Exception as error:
        status, message = _explained(error)
        tell(f"roids {options.command}: {message}")
    return status


def _explained(error: Exception) -> tuple[int, str]:
    """Raises the error again if it is a bug."""
    from roids.errors import InvalidInputError, RoidsError
    from roids_client import APIError, ClientError
    from roids_service.errors import StartupError

    match error:
        case CommandError():
            return error.status, str(error)
        case InvalidInputError() | APIError(status=404 | 409 | 413 | 422):
            return BAD_INPUT, error.detail
        case RoidsError() | ClientError() | StartupError():
            return FAILED, str(error)
        case OSError(filename=name) if name is not None:
            return BAD_INPUT, f"{name}: {error.strerror}."
        case OSError():
            return FAILED, str(error)
    raise error
