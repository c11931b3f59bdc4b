"""`roids runs`."""

import argparse
import json
from typing import TYPE_CHECKING

from roids_service.cli.options import LOCAL_SERVER, server_url, whole_number
from roids_service.cli.terminal import CommandError, columns, printable, tell

if TYPE_CHECKING:
    from roids_client import Run

_ACTIONS = ("list", "show", "watch", "pause", "resume", "cancel", "extend")
_HEADER = ("id", "name", "status", "generation", "size", "test MSE")
_LONGEST_NAME = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "List a server's runs, newest first, or act on one."
    parser.epilog = "The key comes from ROIDS_API_KEY. Ctrl-C ends a watch, and not the run."
    add = parser.add_argument
    add("action", nargs="?", choices=_ACTIONS, default="list")
    add("id", nargs="?", metavar="ID", help="the run, for every action but list")
    add("--server", type=server_url, metavar="URL", default=LOCAL_SERVER, help="(%(default)s)")
    add("--status", help="list only these, such as running or failed")
    add("--limit", type=whole_number(1, 10**9), default=20, metavar="N", help="(%(default)s)")
    add("--seconds", type=float, default=60, metavar="S", help="to extend by (%(default)s)")
    add("--json", action="store_true", help="print as the API does")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from roids_service.cli.following import connected, follow

    if (options.action == "list") == bool(options.id):
        raise CommandError("Give a run's ID with every action but list, which shows the IDs.")
    with connected(options.server) as client:
        if options.action == "list":
            _print_list(client.runs.list(status=options.status, limit=options.limit), options.json)
            return 0
        run = client.runs.get(options.id)
        if options.action == "watch":
            follow(run)
        elif options.action == "extend":
            run = run.extend(options.seconds)
        elif options.action != "show":
            getattr(run, options.action)()
        print(run.model_dump_json(indent=2) if options.json else _described(run))
    return 0


def _print_list(runs: "list[Run]", as_json: bool) -> None:
    if as_json:
        print(json.dumps({"items": [run.model_dump(mode="json") for run in runs]}, indent=2))
    elif runs:
        print(_table(runs))
    else:
        tell("No runs.")


def _described(run: "Run") -> str:
    lines = run.export("text", digits=run.assessment().digits).split("\n") if run.result else []
    lines += [run.error.detail] if run.error else []
    return "\n\n".join([_table([run]), *map(printable, lines)])


def _table(runs: "list[Run]") -> str:
    return columns([_HEADER, *map(_row, runs)], texts=3)


def _row(run: "Run") -> list[object]:
    name = (run.name or run.problem or "")[:_LONGEST_NAME]
    progress = f"{run.generation}/{run.settings.gp['generations']}"
    size, error = (run.result.size, run.result.test_mse) if run.result else ("", None)
    return [run.id, name, run.status, progress, size, "" if error is None else f"{error:.5g}"]
