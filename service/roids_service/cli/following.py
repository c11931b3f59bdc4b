"""Reaching a server, and showing a run's progress."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from roids_client import Client, Run
from roids_wire.runs import ENDED

_POLL_SECONDS = 0.3


def connected(url: str) -> Client:
    """A wrong URL fails at once. Later calls ride out a restart."""
    with Client(url, retry_seconds=0) as impatient:
        impatient.health()
    return Client(url)


@contextmanager
def progress_bar(generations: int) -> Iterator[Callable[..., None]]:
    """Drawn only on a terminal, and cleared at the end."""
    with tqdm(total=generations, unit=" generations", disable=None, leave=False) as bar:

        def show(generation: int, validation_mse: float | None, status: str = "running") -> None:
            bar.n = generation
            bar.set_description_str(status, refresh=False)
            bar.set_postfix_str("" if validation_mse is None else f"MSE {validation_mse:.4g}")

        yield show


def follow(run: Run) -> None:
    """Until it has ended. Raises RunFailedError."""
    with progress_bar(run.settings.gp["generations"]) as show:
        while run.reload().status not in ENDED:
            show(run.generation, run.result and run.result.validation_mse, run.status)
            time.sleep(_POLL_SECONDS)
    run.wait()
