"""A run's progress, on the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(generations: int) -> Iterator[Callable[..., None]]:
    """Drawn only on a terminal, and cleared at the end."""
    with tqdm(total=generations, unit=" generations", disable=None, leave=False) as bar:

        def show(generation: int, validation_mse: float | None, status: str = "running") -> None:
            bar.n = generation
            bar.set_description_str(status, refresh=False)
            bar.set_postfix_str("" if validation_mse is None else f"MSE {validation_mse:.4g}")

        yield show
