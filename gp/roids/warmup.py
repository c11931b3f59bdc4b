"""Compile the kernels, or load them from the cache, before a caller has to wait for them."""

import numpy as np

from roids.data.split import split
from roids.data.table import Table
from roids.sampling.stateless import downsample
from roids.search.evolution.selection import lexicase_winners
from roids.search.presets import PRESETS, resolve_settings
from roids.search.run import advance


def warm_sampler() -> None:
    downsample(np.ones((2, 100)), size=50, seed=0)


def warm_preset(preset: str) -> None:
    """On a straight line, which leaves the law finder nothing to search for."""
    x = np.arange(1.0, 41.0)
    data = split(Table.from_arrays(x[:, None], 3 * x), 0)
    gp = {"population_size": 10, "generations": 2}
    settings = resolve_settings(data, preset=preset, seed=0, gp=gp)
    advance(data, settings, advance(data, settings, None, 0).checkpoint)


def warm_engine() -> None:
    warm_sampler()
    for preset in PRESETS:
        warm_preset(preset)
    lexicase_winners(np.ones((2, 2)), np.zeros(1, np.uint64))
