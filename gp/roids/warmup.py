"""Compile the kernels, or load them from the cache, before a caller has to wait for them."""

import numpy as np

from roids.data.problems import problem_table
from roids.data.split import split
from roids.engine.run import advance
from roids.engine.settings import resolve_settings
from roids.sampling.stateless import downsample


def warm_sampler() -> None:
    downsample(np.ones((2, 100)), size=50, seed=0)


def warm_engine() -> None:
    warm_sampler()
    data = split(problem_table("friedman1", 0), 0)
    settings = resolve_settings(data, seed=0, gp={"population_size": 10, "generations": 3})
    advance(data, settings, advance(data, settings, None, 0).checkpoint)
