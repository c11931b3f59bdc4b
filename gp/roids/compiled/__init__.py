"""Glue to Numba, and the arithmetic that the sampler's and the searches' kernels share."""
