"""`roids fit --server`. Ctrl-C keeps the best so far."""

import argparse
from contextlib import suppress
from typing import cast

from pydantic import TypeAdapter

from roids.expression.model import Model
from roids.report.measures.metrics import PartErrors
from roids.search.settings import RunSettings
from roids_client import ConflictError
from roids_client.options import GPOptions
from roids_service.cli.fit.searches import NOTHING_YET, Outcome, gp_options, table_options
from roids_service.cli.following import connected, follow
from roids_service.cli.terminal import INTERRUPTED, CommandError, tell


def search_on_server(options: argparse.Namespace, name: str, settings: RunSettings) -> Outcome:
    with connected(options.server) as client:
        dataset = client.datasets.create(options.file, **table_options(options))
        run = client.runs.create(
            dataset_id=dataset.id,
            name=name,
            preset=options.preset,
            seed=settings.seed,
            folds=settings.folds,
            gp=cast(GPOptions, gp_options(options)),
        )
        try:
            tell(f"The run is at {options.server.rstrip('/')}/ui/runs/{run.id}")
            follow(run)
        except KeyboardInterrupt:
            with suppress(ConflictError):  # It may have ended this moment.
                run.cancel()
            run.reload()
        if run.result is None:
            raise CommandError(NOTHING_YET, INTERRUPTED)
        front = [Model.from_json(run.export("json", size=each.size)) for each in run.front()]
        last = run.assessment().errors[-1].model_dump()
        folds = TypeAdapter(PartErrors).validate_python(last)
        model = Model.from_json(run.export("json"))
        return Outcome(run, model, front, folds if folds.part == "cross-validation" else None)
