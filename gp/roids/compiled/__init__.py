"""Glue to Numba that the sampler and the engine share."""
