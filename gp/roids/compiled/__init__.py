"""Glue to Numba, and the arithmetic that the sampler's and the searches' kernels share."""

from collections.abc import Callable

# Each is called, and dropped, once compiling has taken over a second. Adding one imports no Numba.
on_long_compiling: list[Callable[[], None]] = []
