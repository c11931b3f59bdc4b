"""`roids fit`: its options."""

import argparse
from contextlib import suppress
from pathlib import Path

from roids_service.cli.options import add_file_options, folds, seed, server_url, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Find a formula for one column of a CSV, TSV, xlsx, Parquet or ARFF file."
    parser.epilog = "Ctrl-C stops the search, and keeps the best formula so far."
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--target", metavar="COLUMN", help="its name, or its position from 1 (the last)")
    add("--drop", metavar="COLUMN", action="append", default=[], help="leave it out; repeatable")
    add("--weights", metavar="COLUMN", help="how much each row counts")
    add("--sigma", metavar="COLUMN", help="each target's known standard deviation")
    add("--trials", metavar="COLUMN", help="the target counts successes out of so many")
    add("--group", metavar="COLUMN", help="of subjects, batches or sites, each held out whole")
    kinds = "number, category, date, date_dmy, date_mdy or date_ymd; repeatable"
    add("--kind", metavar="COLUMN=KIND", action="append", default=[], help=kinds)
    add_file_options(parser)
    add(
        "--folds", type=folds, default="auto", metavar="N", help="cross-validate (5 under 200 rows)"
    )
    add("--formula", metavar="TEXT", help='fit this form, such as "top*conc/(half + conc)"')
    bound = "for a constant of your form; either end may be missing; repeatable"
    add("--bound", type=_bound, metavar="NAME=LOW:HIGH", action="append", default=[], help=bound)
    add(
        "--invert",
        type=float,
        metavar="TARGET",
        action="append",
        default=[],
        help="say which input gives it; repeatable",
    )
    add("--preset", choices=("robust", "paper"), help="the way to search (robust)")
    add("--seed", type=seed, help="the same seed gives the same formula (drawn, and shown)")
    add("--size", type=whole_number(1, 10**6), metavar="NODES", help="take it from the front")
    add("--primitives", type=_names, metavar="NAMES", help="such as multiply,divide,power,exp")
    add("--max-size", type=int, metavar="NODES", help="search for no longer formula (100)")
    add("--max-nesting", type=int, metavar="N", help="1 allows sin(x), but not sin(exp(x))")
    add(
        "--noise",
        choices=("absolute", "relative", "counts"),
        help="the errors' kind (found from the data)",
    )
    add("--generations", type=int, metavar="N", help="search for just so many (until it is found)")
    add("--min-seconds", type=float, metavar="S", help="search for at least this long")
    add("--max-seconds", type=float, metavar="S", help="end the search after this long")
    add("--save", type=Path, metavar="MODEL", help="write the model, for `roids predict`")
    add("--report", type=Path, metavar="HTML", help="write a page with the results and pictures")
    add("--picture", type=_picture, metavar="FILE", help="write the fit's picture, as .svg or .png")
    add("--server", type=server_url, metavar="URL", help="search there, with ROIDS_API_KEY if set")
    add("--json", action="store_true", help="print the run as the API does")
    parser.set_defaults(run=_run)


def _names(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def _bound(text: str) -> tuple[str, list[float | None]]:
    name, _, ends = text.rpartition("=")
    with suppress(ValueError):
        low, high = (float(end) if end.strip() else None for end in ends.split(":"))
        return name.strip(), [low, high]
    raise argparse.ArgumentTypeError("write it as in top=0:100, top=0: or top=:100")


def _picture(text: str) -> Path:
    if Path(text).suffix not in (".svg", ".png"):
        raise argparse.ArgumentTypeError("name a file that ends in .svg or .png")
    return Path(text)


def _run(options: argparse.Namespace) -> int:
    from roids_service.cli.fit.fitting import fit_file

    return fit_file(options)
