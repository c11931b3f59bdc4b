"""Whether the sampler uses its compiled kernels. With or without them, subsets are the same."""

import functools

# The kernels use Numba's internals. Another program's Numba may be any release.
NUMBA_SERIES = "0.68"


@functools.cache
def has_kernels() -> bool:
    try:
        import numba
    except ImportError:
        return False
    return bool(numba.__version__.startswith(f"{NUMBA_SERIES}."))
