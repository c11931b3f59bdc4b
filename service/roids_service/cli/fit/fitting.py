"""`roids fit`: from the file to the printed and saved results."""

import argparse
import json
from dataclasses import asdict

from roids.data.files import FileTable, read_table
from roids.data.split import Dataset, split
from roids.errors import InvalidInputError
from roids.report.assessment import assess
from roids.sampling.settings import draw_seed
from roids.search.cross_validation import default_test_fraction
from roids.search.presets import resolve_settings
from roids_service.cli.files import check_outputs, content_of, without_pandas
from roids_service.cli.fit.front import front_rows, front_table, of_size
from roids_service.cli.fit.searches import (
    Outcome,
    gp_options,
    search_here,
    table_options,
)
from roids_service.cli.fit.text import inversions, paragraphs
from roids_service.cli.terminal import INTERRUPTED, printable, tell, warn


def fit_file(options: argparse.Namespace) -> int:
    check_outputs([options.save, options.report, options.picture], [options.file])
    with without_pandas():
        read = read_table(content_of(options.file), **table_options(options))
    warn(read.warnings)
    seed = draw_seed() if options.seed is None else options.seed
    gp = gp_options(options)
    fraction = default_test_fraction(read.table, options.preset, options.folds, gp)
    data = split(read.table, seed, fraction, formula=options.formula)
    settings = resolve_settings(data, preset=options.preset, seed=seed, gp=gp, folds=options.folds)
    name = printable(options.file.name + (f', sheet "{read.sheet}"' if read.sheet else ""))
    n_rows, n_features = read.table.X.shape
    notes = [
        f'{name}: fitting "{read.target}" on {n_rows:,} rows × {n_features + 1} columns, '
        f"with preset {settings.preset} and seed {seed}."
    ]
    tell(notes[0])
    if options.server:
        from roids_service.cli.fit.on_server import search_on_server  # The SDK is slow to import.

        outcome = search_on_server(options, name, settings)
    else:
        outcome = search_here(data, name, settings)
    is_cut_short = outcome.run.status == "cancelled"
    if is_cut_short:
        notes.append(f"Stopped after {outcome.run.generation} generations, with the best so far.")
        tell(notes[-1])
    if options.size:
        outcome = of_size(outcome, options.size, data)
    _present(options, read, data, outcome, notes)
    return INTERRUPTED if is_cut_short else 0


def _present(
    options: argparse.Namespace, read: FileTable, data: Dataset, outcome: Outcome, notes: list[str]
) -> None:
    model, noise = outcome.model, outcome.run.settings.gp["noise"]
    assessment = assess(model, data, folds=outcome.folds, noise=noise)
    try:
        solutions = model.invert(options.invert) if options.invert else []
    except InvalidInputError as error:
        tell(error.detail)
        solutions, options.invert = [], []
    if options.json:
        summary = {
            name: value
            for name, value in asdict(assessment).items()
            if name not in ("others", "band", "bands")
        }
        more = {"assessment": summary, "solutions": list(map(asdict, solutions))}
        text = json.dumps(outcome.run.model_dump(mode="json") | more, indent=2)
    else:
        text = "\n\n".join(
            [
                *paragraphs(model, assessment),
                *inversions(options.invert, solutions),
                *[front_table(outcome, data)] * (len(outcome.front) > 1),
            ]
        )
    try:
        print(text, flush=True)
    finally:  # The files are wanted even if nobody reads the output.
        if options.save:
            options.save.write_text(model.to_json(), encoding="utf-8")
            tell(f"Saved the model as {options.save}")
        if options.picture:
            from roids.report.pages.fit_picture import fit_picture

            options.picture.write_bytes(
                fit_picture(assessment, read.target, options.picture.suffix[1:])
            )
            tell(f"Saved the picture as {options.picture}")
        if options.report:
            from roids.report.pages.fit_page import FitReport

            notes = notes + [warning.detail for warning in read.warnings]
            title = f"A formula for {read.target}"
            front = [row[1:] for row in front_rows(outcome, data)]
            report = FitReport(title, read.target, model, assessment, front, notes)
            options.report.write_text(report.page(), encoding="utf-8")
            tell(f"Saved the report as {options.report}")
