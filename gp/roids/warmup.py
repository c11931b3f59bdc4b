"""Compile the kernels, or load them from the cache, before a caller has to wait for them."""

import numpy as np

from roids.sampling.stateless import downsample


def warm_sampler() -> None:
    downsample(np.ones((2, 100)), size=50, seed=0)
