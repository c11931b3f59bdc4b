"""Reaching a server, and following a run there."""

import time

from roids_client import Client, Run
from roids_service.cli.progress import progress_bar
from roids_wire.runs import ENDED

_POLL_SECONDS = 0.3


def connected(url: str) -> Client:
    """A wrong URL fails at once. Later calls ride out a restart."""
    with Client(url, retry_seconds=0) as impatient:
        impatient.health()
    return Client(url)


def follow(run: Run) -> None:
    """Until it has ended. Raises RunFailedError."""
    with progress_bar(run.settings.gp["generations"]) as show:
        while run.reload().status not in ENDED:
            show(run.generation, run.result and run.result.validation_mse, run.status)
            time.sleep(_POLL_SECONDS)
    run.wait()
