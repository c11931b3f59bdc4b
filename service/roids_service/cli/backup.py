"""`roids backup`."""

import argparse
import os
from pathlib import Path

from roids_service.cli.terminal import FAILED, CommandError, printable
from roids_service.config import Config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Copy the server's database to one file. The server may be running."
    parser.epilog = "It finds the database as `roids serve` does."
    parser.add_argument("file", type=Path, help="a SQLite database, or an archive for pg_restore")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from roids_service.store.backup import BackupError, back_up

    target = Path(os.path.realpath(options.file.expanduser()))  # A link stays, and leads to it.
    if (os.path.lexists(target) and not target.is_file()) or not target.parent.is_dir():
        raise CommandError(f"{target} can't be written. Name a file in a directory that exists.")
    if target.exists() and not options.force:
        raise CommandError(f"{target} exists. Name another file, or pass --force to replace it.")
    try:
        back_up(Config.from_environment().database_url, target)
    except BackupError as error:
        raise CommandError(str(error), FAILED) from None
    print(printable(f"Wrote {target} ({target.stat().st_size / 2**20:,.1f} MiB)."))
    return 0
