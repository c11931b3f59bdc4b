"""`roids predict`."""

import argparse
import csv
import io
import json
import math
from collections.abc import Sequence
from pathlib import Path

from roids_service.cli.files import check_outputs, content_of
from roids_service.cli.options import add_file_options
from roids_service.cli.terminal import tell, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Apply a saved model to a file, whose columns are matched by name."
    parser.add_argument("model", type=Path, metavar="MODEL", help="from `roids fit --save`")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write there, and print nothing")
    parser.add_argument(
        "--interval",
        type=float,
        nargs="?",
        const=0.95,
        metavar="SHARE",
        help="add the ends of an interval that holds this share of new rows (0.95)",
    )
    parser.add_argument("--json", action="store_true", help='{"rows", "y"} instead of CSV')
    add_file_options(parser)
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from roids import Model
    from roids.expression.prediction import predict_file
    from roids.report.suspect_rows import inert

    check_outputs([options.out], [options.model, options.file])
    model = Model.from_json(content_of(options.model))
    predicted = predict_file(
        model, content_of(options.file), options.encoding, options.sheet, interval=options.interval
    )
    warn(predicted.warnings)
    rows = predicted.numbers.tolist()
    y, *both = (
        [value if math.isfinite(value) else None for value in each.tolist()]
        for each in (predicted.y, *(predicted.ends or ()))
    )
    ends = dict(zip(("lower", "upper"), both, strict=False))
    labels = predicted.labels
    if options.json:
        text = json.dumps({"rows": rows, "y": y} | ends | ({"labels": labels} if labels else {}))
    else:
        table: list[Sequence[object]] = [["row", *rows], ["prediction", *y]]
        table += [[name, *values] for name, values in ends.items()]
        if labels:
            table.append(["label", *(inert(label or "") for label in labels)])
        csv.writer(lines := io.StringIO(), lineterminator="\n").writerows(zip(*table, strict=True))
        text = lines.getvalue().removesuffix("\n")
    if options.out:
        options.out.write_text(f"{text}\n", encoding="utf-8")
        tell(f"Saved {len(rows):,} rows as {options.out}")
    else:
        print(text)
    return 0
