"""Compile the kernels, or load them from the cache, before a caller has to wait for them."""

import numpy as np

from roids.data.problems import problem_table
from roids.data.split import split
from roids.sampling.stateless import downsample
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids.search.selection import lexicase_winners


def warm_sampler() -> None:
    downsample(np.ones((2, 100)), size=50, seed=0)


def warm_engine() -> None:
    warm_sampler()
    data = split(problem_table("friedman1", 0), 0)
    for preset in ("paper", "robust"):
        gp = {"population_size": 10, "generations": 3}
        settings = resolve_settings(data, preset=preset, seed=0, gp=gp)
        advance(data, settings, advance(data, settings, None, 0).checkpoint)
    lexicase_winners(np.ones((2, 2)), np.zeros(1, np.uint64))
