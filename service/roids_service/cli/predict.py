"""`roids predict`."""

import argparse
import json
import math
from pathlib import Path

from roids_service.cli.files import check_outputs, content_of
from roids_service.cli.terminal import tell, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Apply a saved model to a file, whose columns are matched by name."
    parser.add_argument("model", type=Path, metavar="MODEL", help="from `roids fit --save`")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write there, and print nothing")
    parser.add_argument("--json", action="store_true", help='{"rows", "y"} instead of CSV')
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from roids import Model
    from roids.report.file_prediction import predict_file

    check_outputs([options.out], [options.model, options.file])
    model = Model.from_json(content_of(options.model))
    predicted = predict_file(model, content_of(options.file))
    warn(predicted.warnings)
    rows = predicted.numbers.tolist()
    y = [value if math.isfinite(value) else None for value in predicted.y.tolist()]
    if options.json:
        text = json.dumps({"rows": rows, "y": y})
    else:
        cells = ("" if value is None else value for value in y)
        text = "\n".join(["row,prediction", *map("{},{}".format, rows, cells)])
    if options.out:
        options.out.write_text(f"{text}\n", encoding="utf-8")
        tell(f"Saved {len(rows):,} rows as {options.out}")
    else:
        print(text)
    return 0
