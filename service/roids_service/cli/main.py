"""The `roids` command. Each subcommand imports what it needs when it runs, so help is instant."""

import argparse
from collections.abc import Sequence

from roids_service.cli import reproduce, serve


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="roids", description="Outlier-aware down-sampling for evolutionary computation."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    serve.add_arguments(commands.add_parser("serve", help="start the HTTP service"))
    reproduce.add_arguments(commands.add_parser("reproduce", help="run the paper's study"))
    options = parser.parse_args(arguments)
    status: int = options.run(options)
    return status
