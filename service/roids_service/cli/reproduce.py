"""`roids reproduce`: its options, and what it tells the user."""

import argparse
import signal
from pathlib import Path

from roids_service.cli.options import whole_number
from roids_service.cli.terminal import tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Run the study of the ROIDS paper, and write its tables and figures."
    parser.epilog = "After Ctrl-C, the same command goes on where it stopped."
    parser.add_argument(
        "--runs", type=whole_number(1, 1000), help="repetitions (100, and 30 for the ablation)"
    )
    parser.add_argument(
        "--problems",
        nargs="+",
        metavar="NAME",
        help="only these, apart by spaces or commas (all 16)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("reproduction"),
        help="a folder for the results (%(default)s)",
    )
    parser.add_argument(
        "--slots", type=whole_number(1, 1024), help="worker processes (one per core)"
    )
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    names = [name for given in options.problems or () for name in given.split(",") if name]
    try:
        from roids_service.cli.reproduction import reproduce

        print(reproduce(options.out, names, options.runs, options.slots))
    except KeyboardInterrupt:
        tell("Stopped. The same command goes on from here.")
        raise
    print(f"The report, with every figure, is {options.out / 'report.html'}")
    return 0
